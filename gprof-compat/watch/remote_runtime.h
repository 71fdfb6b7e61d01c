/* What libgmon2's runtime knows in a watched process. A process may have none. */
#ifndef WATCH_REMOTE_RUNTIME_H
#define WATCH_REMOTE_RUNTIME_H

#include "../../lib/process/outside_view.h"
#include "watch/remote_walk.h"

struct remote_runtime {
    struct address_space *space;
    uintptr_t address; /* of the view; 0 if there is none */
    struct outside_view view;
    unsigned listing; /* of the address space, in which it was sought */
    int64_t refreshed_at, next_search;
    bool is_off;
    GHashTable *recorders; /* by thread ID */
    GHashTable *regions;   /* by the address of the label */
};

/* Lives until exit. */
struct remote_region {
    char *name, *path;
};

void remote_runtime_init(struct remote_runtime *runtime, struct address_space *space);
void remote_runtime_clear(struct remote_runtime *runtime);

/* Finds it again after an exec, and sets is_off. */
void remote_runtime_refresh(struct remote_runtime *runtime);

struct address_range remote_runtime_code(const struct remote_runtime *runtime);

/* All zero if the runtime does not know the thread. */
struct remote_thread {
    uintptr_t recorder, ledger;
    uint64_t sample_stamp; /* changes with each CPU sample */
    bool is_paused;
};

/* By the ID that it has in its own namespace. */
struct remote_thread remote_thread_with(struct remote_runtime *runtime, pid_t id);

/* NULL outside regions. */
const struct remote_region *remote_region_of(struct remote_runtime *runtime,
                                             const struct remote_thread *thread);

/* The stack of the thread's last CPU sample. False if there is none, or it is being written. */
bool remote_last_sample(struct remote_runtime *runtime, const struct remote_thread *thread,
                        struct short_stack *stack);

#endif
