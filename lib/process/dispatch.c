#include "dispatch.h"

#include "aborting.h"
#include "damage.h"
#include "ending.h"
#include "os/process.h"
#include "periodic_dump.h"
#include "signals/abort_mask.h"
#include "signals/actions.h"
#include "signals/deliver.h"
#include "standby.h"
#include "thread.h"
#include "window.h"

static bool take_sample(const siginfo_t *info, const void *context)
{
    struct thread *thread = this_thread();
    if (thread)
        thread->recorder.is_adding = true;
    bool is_sample = weigh_signal(thread ? &thread->sampler : NULL, info, context);
    if (thread)
        thread->recorder.is_adding = false;
    if (!is_sample)
        return false;
    carrier_took_sample = true;
    if (follows_windows)
        windows_follow();
    if (thread && !samples_threads)
        sampler_rest(&thread->sampler);
    if (settings.dump_every && !is_on_standby)
        periodic_dump_if_due();
    return true;
}

static bool is_from_abort(int number, const siginfo_t *info)
{
    return number == SIGABRT && info->si_code == SI_TKILL && info->si_pid == owner_process;
}

static bool is_held_back(int number, siginfo_t *info, void *context)
{
    if (number != SIGABRT || !abort_mask_holds_back(info, context))
        return false;
    if (is_from_abort(number, info))
        ending_dump(NULL);
    return true;
}

static void on_deadly_signal(int number, siginfo_t *info, void *context)
{
    /* Nothing that is sent kills the first process of a container. */
    if (deliver_later(number, info, context) || is_held_back(number, info, context) ||
        (kernel_process_id() == 1 && !signal_is_fault(number, info)))
        return;
    /* Unprofiled, the program would not have come to the tables that it has damaged. */
    if (signal_is_fault(number, info) &&
        arch_leave_faulting_hook(context, (uintptr_t)info->si_addr)) {
        state_give_up();
        return;
    }
    arch_leave_stub(context);
    ending_by_signal(number);
    deliver_death(number, info, context);
}

/* abort goes on to kill the process behind our back. After a mere raise the program lives on, and
 * so may it if its handler is about to run once more. */
static OUT_OF_LINE void write_before_abort_goes_on(siginfo_t *info, void *context)
{
    bool runs_again = (signals_pending() & SIGNAL_BIT(SIGABRT)) && actions_program_handles(SIGABRT);
    if (runs_again || !signal_came_within_abort(context)) {
        ending_dump(NULL);
        return;
    }
    ending_by_signal(SIGABRT);
    deliver_death(SIGABRT, info, context);
}

static OUT_OF_LINE void act_for_program(int number, siginfo_t *info, void *context)
{
    if (is_held_back(number, info, context))
        return;
    int saved_errno = errno;
    struct sigaction action;
    actions_take(number, &action);
    /* A handler for abort's signal may call abort again, and not come back. */
    if (number == settings.dump_signal ||
        (is_from_abort(number, info) && action_has_handler(&action) &&
         abort_passes_blocked_handler()))
        ending_dump(NULL);

    if (action_has_handler(&action)) {
        errno = saved_errno;
        deliver_to_handler(&action, number, info, context);
    } else if (action.sa_handler == SIG_DFL && number != settings.dump_signal &&
               signal_is_deadly(number)) {
        on_deadly_signal(number, info, context);
    }
    if (action.sa_handler != SIG_DFL && is_from_abort(number, info))
        write_before_abort_goes_on(info, context);
}

static void on_shared_signal(int number, siginfo_t *info, void *context)
{
    /* With its tables overwritten, the runtime cannot tell whose signal this is. */
    if (number != SIGABRT && damage_stops_thread() && damage_is_present())
        return;
    if (number == carrier_signal && (take_sample(info, context) || windows_take_knock(info) ||
                                     !carrier_admit(info, *arch_signal_mask(context))))
        return;
    act_for_program(number, info, context);
}

void dispatch_prepare(void)
{
    actions_prepare(&(struct own_handlers){
        .shared = on_shared_signal,
        .deadly = on_deadly_signal,
        .forwarding = deliver_by_forwarding,
    });
}
