#include "abort_mask.h"

#include "carrier.h"
#include "os/libc.h"
#include "os/process.h"

enum { FIRST_GLIBC_THAT_PASSES = 41 };

#define ABORT SIGNAL_BIT(SIGABRT)

/* A signal that nothing sends. */
#ifdef SIGSTKFLT
#define STAND_IN SIGNAL_BIT(SIGSTKFLT)
#else
#define STAND_IN SIGNAL_BIT(SIGEMT)
#endif

static bool is_active;
static long first_seccomp_mode;

/* siglongjmp, setcontext and a handler's return change the real mask unseen. So SIGABRT counts as
 * blocked only while its witnesses are: the signals that were blocked along with it, or if there
 * were none, STAND_IN, which the program does not see. */
static THREAD_LOCAL struct belief {
    signal_set witnesses;
    bool uses_stand_in;
} belief;

bool abort_passes_blocked_handler(void)
{
    return glibc_minor_version() >= FIRST_GLIBC_THAT_PASSES;
}

void abort_mask_prepare(void)
{
    /* The first process of a container does not catch SIGABRT. */
    is_active = abort_passes_blocked_handler() && owner_process != 1;
    if (!is_active)
        return;
    carrier_ignores_changes_of = ABORT | STAND_IN;
    first_seccomp_mode = kernel_seccomp_mode();
}

static bool is_hidden(struct belief held, signal_set real)
{
    return held.witnesses && !(real & ABORT) && (real & held.witnesses) == held.witnesses;
}

static signal_set as_believed(struct belief held, signal_set real)
{
    return is_hidden(held, real) ? (real | ABORT) & ~(held.uses_stand_in ? STAND_IN : 0) : real;
}

static void forget_if_contradicted(signal_set mask)
{
    if (is_hidden(belief, mask) && in_owner_process())
        belief = (struct belief){0};
}

/* The program's mask goes from `before` to `after`. Returns what the real one should be. */
static signal_set disguise(signal_set before, signal_set after)
{
    forget_if_contradicted(after);
    if (!(after & ABORT))
        return after;
    if (!belief.uses_stand_in && is_hidden(belief, after & ~ABORT))
        return after & ~ABORT;
    if (!in_owner_process()) /* a vfork child shares the belief with its parent */
        return after;
    signal_set others = after & ~(ABORT | carrier_bit());
    /* Signals that were blocked already would still be after a siglongjmp, so they prove nothing.
     */
    bool has_witness = (others & ~before) || ((others & STAND_IN) && (before & ABORT));
    if (!has_witness && (others & STAND_IN))
        return after;
    belief = (struct belief){has_witness ? others : STAND_IN, !has_witness};
    return (after & ~ABORT) | belief.witnesses;
}

/* Blocks first, so that SIGABRT is never open without its witnesses. */
static void move_real_mask(signal_set from, signal_set to)
{
    if (to & ~from)
        signals_change(SIG_BLOCK, to & ~from);
    if (from & ~to)
        signals_change(SIG_UNBLOCK, from & ~to);
}

int abort_mask_change(int how, const sigset_t *set, sigset_t *old_set)
{
    if (!is_active)
        return carrier_change_mask(how, set, old_set);
    /* A mask that the kernel does not take whole would never match its witnesses. */
    signal_set asked = set ? signal_set_of(set) & carrier_blockable_signals() : 0;
    struct belief held = belief;
    if (set &&
        (how == SIG_SETMASK || (how == SIG_UNBLOCK && (asked & ABORT) && !held.uses_stand_in)))
        forget_if_contradicted(how == SIG_SETMASK ? asked : ~ABORT);

    sigset_t own_answer, *answer = old_set ? old_set : &own_answer;
    int error = carrier_change_mask(how, set, answer);
    if (error)
        return error;
    signal_set real_before = signal_set_of(answer), before = as_believed(held, real_before);
    signal_set_store(answer, before);
    if (!set)
        return 0;
    signal_set after = changed_mask(how, before, asked);
    /* A real bit stays real: a signal may be pending, or the bit may have to end with a handler. */
    bool stays_real = real_before & after & ABORT;
    move_real_mask(changed_mask(how, real_before, asked),
                   stays_real ? after : disguise(before, after));
    return 0;
}

signal_set abort_mask_adopt(signal_set mask)
{
    return is_active && (mask & ABORT) ? disguise(0, mask) : mask;
}

void abort_mask_enter_handler(signal_set interrupted_mask, signal_set handler_mask)
{
    if (!is_active || (interrupted_mask & ABORT))
        return;
    signal_set real = interrupted_mask | handler_mask;
    if (!is_hidden(belief, interrupted_mask))
        move_real_mask(real, disguise(interrupted_mask, real));
    else if (!belief.uses_stand_in) /* the belief must outlast the handler */
        move_real_mask(real, real & ~ABORT);
}

void abort_mask_reveal(void)
{
    signal_set real = belief.witnesses ? signals_change(SIG_BLOCK, 0) : 0;
    move_real_mask(real, as_believed(belief, real));
}

void abort_mask_conceal(void)
{
    signal_set real = belief.witnesses ? signals_change(SIG_BLOCK, 0) : 0;
    signal_set disguised = (real & ~ABORT) | (belief.uses_stand_in ? STAND_IN : 0);
    if ((real & ABORT) && is_hidden(belief, disguised) && !(signals_pending() & ABORT))
        move_real_mask(real, disguised);
}

/* A seccomp filter that the program has set may know nothing of rt_sigqueueinfo. */
static bool queues_for_process(siginfo_t *info)
{
    /* Only to its own thread ID may a thread send details that look like the kernel's. */
    return kernel_seccomp_mode() == first_seccomp_mode &&
           KERNEL_CALL(SYS_rt_sigqueueinfo, kernel_thread_id(), SIGABRT, info) == 0;
}

bool abort_mask_holds_back(siginfo_t *info, void *context)
{
    uint64_t *mask = arch_signal_mask(context);
    if (!is_hidden(belief, *mask))
        return false;
    *mask = as_believed(belief, *mask);
    if (in_owner_process())
        belief = (struct belief){0};
    signals_change(SIG_BLOCK, ABORT);
    if (info->si_code == SI_TKILL || !queues_for_process(info))
        KERNEL_CALL(SYS_rt_tgsigqueueinfo, kernel_process_id(), kernel_thread_id(), SIGABRT, info);
    return true;
}
