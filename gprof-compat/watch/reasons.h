/* Why a thread is blocked, from its system call and the kind of descriptor that it names. */
#ifndef WATCH_REASONS_H
#define WATCH_REASONS_H

#include "model/waits.h"
#include "watch/proc_files.h"

/* What a thread's last wait on many descriptors was found to be. It starts as zeros. */
struct polled_set {
    uintptr_t sp, set;
    int64_t expires;
    enum wait_reason reason;
};

enum wait_reason reason_for(struct task_id task, const struct blocked_call *call, int64_t now,
                            struct polled_set *last_polled);

#endif
