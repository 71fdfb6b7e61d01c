#include "deliver.h"

#include "abort_mask.h"
#include "actions.h"
#include "carrier.h"
#include "os/libc.h"
#include "stack.h"

bool signal_is_fault(int number, const siginfo_t *info)
{
    return info->si_code > 0 && (SIGNAL_BIT(number) & FAULT_SIGNALS) &&
           !(number == SIGBUS && info->si_code == BUS_MCEERR_AO);
}

/* qemu-user and valgrind take a queued fault for one of their own. qemu knows no seccomp. */
static bool is_emulated(void)
{
    return actions_are_under_valgrind() || kernel_seccomp_mode() == -EINVAL;
}

/* To this thread, and with the same details where that can be done. */
static void send_again(int number, siginfo_t *info)
{
    pid_t process = kernel_process_id(), thread = kernel_thread_id();
    bool is_forced = info->si_code > 0 && (SIGNAL_BIT(number) & FORCED_SIGNALS);
    if ((is_forced && is_emulated()) ||
        KERNEL_CALL(SYS_rt_tgsigqueueinfo, process, thread, number, info))
        KERNEL_CALL(SYS_tgkill, process, thread, number);
}

bool deliver_later(int number, siginfo_t *info, void *context)
{
    uint64_t *mask = arch_signal_mask(context);
    if (!(signals_left_open & ~FORCED_SIGNALS & SIGNAL_BIT(number)) ||
        (*mask & (RUNTIME_MASK_MARK | SIGNAL_BIT(number))) != RUNTIME_MASK_MARK)
        return false;
    signals_change(SIG_BLOCK, SIGNAL_BIT(number));
    *mask |= SIGNAL_BIT(number);
    send_again(number, info);
    return true;
}

/* With the handler's mask in force. */
static void settle_carrier(const struct program_handler *handler, int number, const siginfo_t *info,
                           void *context)
{
    signal_set interrupted_mask = *arch_signal_mask(context);
    if (number != SIGABRT && !handler->may_have_tight_stack)
        abort_mask_enter_handler(interrupted_mask, handler->mask);
    if (interrupted_mask & carrier_bit())
        return;
    if (handler->hides_carrier)
        carrier_pretend_blocked(interrupted_mask, handler->mask);

    /* A crash reporter, to judge by its flags. Some test all memory, the signal stack included. */
    const int reporter_flags = SA_RESETHAND | SA_SIGINFO;
    bool reports_crash = (handler->flags & reporter_flags) == reporter_flags &&
                         signal_is_fault(number, info) && !actions_program_handles(carrier_signal);
    struct stack_guard guard = {.high = (uintptr_t)context, .roomy_above = UINTPTR_MAX};
    if (handler->may_have_tight_stack && signal_stack_needs_guard(&guard)) {
        guard.signal = number;
        carrier_guard_stack(&guard);
    } else if (reports_crash && carrier_signal) {
        signals_change(SIG_BLOCK, carrier_bit());
        carrier_guard_stack(&guard);
    } else if (handler->may_have_tight_stack) {
        signals_change(SIG_UNBLOCK, carrier_bit());
    }
}

static bool takes_single_use(int number, const struct program_handler *handler)
{
    int saved_errno = errno;
    struct sigaction action;
    actions_take(number, &action);
    errno = saved_errno;
    return action.sa_sigaction == handler->function;
}

/* Returns the handler to go on to, or NULL. */
static OUT_OF_LINE signal_handler *prepare_forwarding(int number, siginfo_t *info, void *context)
{
    if (deliver_later(number, info, context))
        return NULL;
    struct program_handler handler = *actions_forwarded(number);
    if ((handler.flags & SA_RESETHAND) && !takes_single_use(number, &handler)) {
        /* Another signal came first, and this one is for the action that has followed. */
        send_again(number, info);
        return NULL;
    }
    settle_carrier(&handler, number, info, context);
    return handler.function;
}

void deliver_by_forwarding(int number, siginfo_t *info, void *context)
{
    signal_handler *handler = prepare_forwarding(number, info, context);
    /* The kernel too gives all three arguments to a handler that takes one. */
    if (handler)
        handler(number, info, context);
}

void deliver_to_handler(const struct sigaction *action, int number, siginfo_t *info, void *context)
{
    struct program_handler handler = actions_describe_handler(number, action);
    signals_restore(*arch_signal_mask(context) | handler.mask);
    settle_carrier(&handler, number, info, context);
    handler.function(number, info, context);
    signals_block_all();
}

void deliver_death(int number, siginfo_t *info, void *context)
{
    static const struct sigaction default_action = {.sa_handler = SIG_DFL};
    libc_sigaction(number, &default_action, NULL);
    /* No handler of the program's may run first, and sigsuspend's caller may block this signal. */
    *arch_signal_mask(context) = ~SIGNAL_BIT(number);
    signals_change(SIG_BLOCK, SIGNAL_BIT(number));

    /* A fault may not happen again: by now another thread may have mapped the address. But the
     * first process of a container dies of no signal that it sends, only of a new fault. */
    if (number == SIGSEGV && kernel_process_id() == 1) {
        static char *const volatile nowhere = NULL;
        *nowhere = 0; /* NOLINT(clang-analyzer-core.NullDereference) */
    }
    send_again(number, info);
}
