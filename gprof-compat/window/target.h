/* A running process, as /proc shows it. Nothing here needs the right to trace it. */
#ifndef WINDOW_TARGET_H
#define WINDOW_TARGET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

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

/* A file of target->thread. The caller frees it. */
char *target_path(const struct target *target, const char *name);

/* Adds the descendants of the IDs in a set. */
void add_descendants(GHashTable *ids);

/* Keeps its program and libraries open, so that their symbols are found even if they have been
 * replaced on disk or lie in a container. */
void target_hold_binaries(const struct target *target);

enum reach {
    TAKES_KNOCKS,
    HAS_NO_RUNTIME,
    HAS_DEAF_RUNTIME,
    IS_CLOSED_TO_US,
};

#define DEAF_RUNTIME_CAUSES                                                                        \
    "has a libgmon2 that takes no requests: an older release, or with GMON2_SAMPLER=off, set-uid " \
    "privileges or a seccomp filter of the program's own"

/* Gives the signal of its knocks too, if it takes them. */
enum reach target_reach(const struct target *target, int *signal);

/* Has the process look at its boxes, and take a new one unless the token is 0. It picks the thread
 * that is least disturbed, and returns false if the signal would not be safe for any just now. A
 * knock that was sent can still be lost, by merging with a sample. */
bool target_knock(const struct target *target, uint32_t token);

#endif
