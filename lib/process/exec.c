#include "exec.h"

#include "ending.h"
#include "os/process.h"
#include "signals/abort_mask.h"
#include "signals/actions.h"
#include "thread_state.h"
#include "window.h"

static void with_signals_blocked(void (*change)(struct sampler *))
{
    signal_set mask = signals_block_all();
    change(&this_thread()->sampler);
    signals_restore(mask);
}

struct exec_attempt exec_begin(void)
{
    struct exec_attempt attempt = {
        .stopped_sampler =
            this_thread() && this_thread()->sampler.sources.started && in_owner_process(),
    };
    ending_before_exec();
    if (attempt.stopped_sampler)
        with_signals_blocked(sampler_stop);
    attempt.revealed_carrier = carrier_reveal();
    abort_mask_reveal();
    actions_reveal_ignored(true);
    return attempt;
}

int exec_failed(struct exec_attempt attempt)
{
    int saved_errno = errno;
    actions_reveal_ignored(false);
    abort_mask_conceal();
    carrier_conceal(attempt.revealed_carrier);
    if (attempt.stopped_sampler)
        with_signals_blocked(sampler_resume);
    windows_after_failed_exec();
    errno = saved_errno;
    return -1;
}
