/* A running process, as /proc shows it. Nothing here needs the right to trace it. */
#ifndef WINDOW_TARGET_H
#define WINDOW_TARGET_H

#include "watch/proc_files.h"

struct target {
    pid_t id;
    pid_t inner_id; /* as it knows itself */
    pid_t thread;   /* one that is alive, as the first may have ended */
    ino_t pid_namespace;
    uid_t user; /* effective */
    bool is_stopped;
};

/* Also takes the ID of one of its threads. False if it has ended. */
bool target_read(pid_t id, struct target *target);

static inline struct task_id target_task(const struct target *target)
{
    return (struct task_id){target->id, target->thread};
}

/* Adds the descendants of the IDs in a set. */
void add_descendants(GHashTable *ids);

/* All that they, and the children that they have waited for, have used so far, less this
 * command's own. */
double cpu_seconds_of(GHashTable *ids);

/* Keeps its program and libraries open, so that their symbols are found even if they have been
 * replaced on disk or lie in a container. */
void target_hold_binaries(const struct target *target);

#endif
