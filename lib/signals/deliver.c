#include "deliver.h"

#include "actions.h"
#include "os/libc.h"

void deliver_to_handler(const struct sigaction *action, int number, siginfo_t *info, void *context)
{
    signal_set mask = *arch_signal_mask(context) | actions_mask_for_handler(action);
    if (!(action->sa_flags & SA_NODEFER))
        mask |= SIGNAL_BIT(number);
    signals_restore(mask);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
    signals_block_all();
}

/* Unlike a trap, it leaves the instruction to be run again. */
static bool is_fault(int number, const siginfo_t *info)
{
    return info->si_code > 0 &&
           (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE);
}

void deliver_death(int number, siginfo_t *info, void *context)
{
    static const struct sigaction standard = {.sa_handler = SIG_DFL};
    libc_sigaction(number, &standard, NULL);
    /* No handler of the program's may run first, and sigsuspend's caller may block this signal. */
    *arch_signal_mask(context) = ~SIGNAL_BIT(number);

    /* A fault happens again by itself, unless the kernel gave no cause or only an early warning.
     * Emulators take a queued one for a fault of their own. */
    bool recurs = is_fault(number, info) && info->si_code != SI_KERNEL &&
                  !(number == SIGBUS && info->si_code == BUS_MCEERR_AO);
    if (recurs)
        return;
    pid_t process = kernel_process_id(), thread = kernel_thread_id();
    if (info->si_code > 0 || KERNEL_CALL(SYS_rt_tgsigqueueinfo, process, thread, number, info))
        KERNEL_CALL(SYS_tgkill, process, thread, number);
}
