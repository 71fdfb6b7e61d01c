#include "hook.h"

#include "runtime.h"
#include "thread.h"

#include <stdatomic.h>

enum { CALLS_BETWEEN_RETRIES = 1000 };

static THREAD_LOCAL unsigned failed_adoptions;

static void get_ready(void *unused)
{
    (void)unused;
    if (!this_recorder)
        thread_adopt();
    runtime_wake(settings.start != START_OFF);
}

void hook_missed(uintptr_t caller, uintptr_t callee)
{
    if (this_thread_paused)
        return;
    if (!this_recorder || runtime_state == RUNTIME_DORMANT) {
        if (failed_adoptions % CALLS_BETWEEN_RETRIES == 0)
            arch_call_saving_vectors(get_ready, NULL);
        failed_adoptions = this_recorder ? 0 : failed_adoptions + 1;
        if (!recording)
            return;
    }
    if (this_recorder)
        recorder_count_call(this_recorder, caller, callee);
    else
        atomic_fetch_add(&record_totals.lost_calls, 1);
}
