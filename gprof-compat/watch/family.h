/* Finds the threads of a process and of its descendants, as they come. */
#ifndef WATCH_FAMILY_H
#define WATCH_FAMILY_H

#include "watch/watched.h"

struct family {
    struct wait_log *log;
    pid_t root;
    GHashTable *processes, *threads; /* by ID */
    GHashTable *strangers;           /* other processes */
    GPtrArray *newcomers;            /* threads that the caller has yet to take */

    int load_file;
    pid_t last_id; /* that the kernel had given out */
    GArray *awaited;
    int64_t began, updated_at, next_census;
};

/* The root is left out if it is this process. */
void family_init(struct family *family, struct wait_log *log, pid_t root);
void family_clear(struct family *family);

/* Adds to the newcomers. */
void family_update(struct family *family);

/* Frees the thread, and its process with the last one. */
void family_remove(struct family *family, struct watched_thread *thread);

#endif
