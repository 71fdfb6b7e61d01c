#include "carrier.h"

#include "held.h"
#include "os/process.h"
#include "record/recorder.h"

#include <poll.h>
#include <unistd.h>

int carrier_signal;
signal_set carrier_ignores_changes_of;
THREAD_LOCAL volatile bool carrier_took_sample;

/* siglongjmp, setcontext and a handler's return change the real mask unseen. So the bit counts as
 * set only while all signals that were blocked along with it still are. */
static THREAD_LOCAL struct belief {
    bool blocked;
    signal_set blocked_with_it;
} belief;

static bool believed_blocked(signal_set real_mask)
{
    return belief.blocked && !(belief.blocked_with_it & ~real_mask & ~carrier_ignores_changes_of);
}

static THREAD_LOCAL struct stack_guard guard;

static bool is_guarding(void)
{
    return this_thread_detours & DETOUR_SAMPLES_BLOCKED;
}

static bool is_in_guarded_handler(void)
{
    return is_guarding() && FRAME_ADDRESS >= guard.low && FRAME_ADDRESS < guard.high;
}

static void end_guard(void)
{
    recorder_detour(DETOUR_SAMPLES_BLOCKED, false);
    signals_change(SIG_UNBLOCK, carrier_bit());
}

void carrier_guard_stack(const struct stack_guard *wanted)
{
    guard = *wanted;
    recorder_detour(DETOUR_SAMPLES_BLOCKED, true);
}

void carrier_check_guard(void)
{
    /* Later code may have its frames where the handler's were, so now and then the kernel is asked.
     */
    static THREAD_LOCAL uint8_t calls;
    if (is_guarding() &&
        (!is_in_guarded_handler() || (!++calls && !(signals_change(SIG_BLOCK, 0) & carrier_bit()))))
        end_guard();
}

void carrier_pretend_blocked(signal_set interrupted_mask, signal_set handler_mask)
{
    signal_set others = handler_mask & ~carrier_bit();
    if ((others & ~interrupted_mask) && !believed_blocked(interrupted_mask) && in_owner_process())
        belief = (struct belief){true, others};
}

signal_set carrier_show_pending(signal_set pending)
{
    if (is_guarding())
        pending &= ~carrier_bit();
    return held_signal_waits() ? pending | carrier_bit() : pending;
}

bool carrier_admit(siginfo_t *info, signal_set interrupted_mask)
{
    if (!believed_blocked(interrupted_mask))
        return held_signal_resolve(info);
    held_signal_keep(carrier_signal, info);
    return false;
}

signal_set carrier_adopt_mask(signal_set mask)
{
    if (mask & carrier_bit())
        belief = (struct belief){true, mask & ~carrier_bit()};
    mask &= ~carrier_bit();
    recipient_set_blocking(believed_blocked(mask));
    return mask;
}

/* Through libc, so that the kernel's time is charged to the program and not to the runtime. */
static int change_real_mask(int how, const signal_set *set, signal_set *old_set)
{
    int saved_errno = errno;
    int error = syscall(SYS_rt_sigprocmask, how, set, old_set, sizeof *set) ? -errno : 0;
    errno = saved_errno;
    return error;
}

/* libc keeps the first few real-time signals for itself, and lets nobody block them. */
signal_set carrier_blockable_signals(void)
{
    signal_set reserved = (SIGNAL_BIT(SIGRTMIN) - 1) & ~(SIGNAL_BIT(32) - 1);
    return ~(reserved | SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
}

static void believe(signal_set mask)
{
    bool blocked = mask & carrier_bit();
    signal_set real_mask = mask & ~carrier_bit();
    if (blocked != believed_blocked(real_mask)) {
        if (in_owner_process())
            belief = (struct belief){blocked, real_mask};
        else if (blocked)
            signals_change(SIG_BLOCK, carrier_bit());
    }
    recipient_set_blocking(blocked);
    if (!blocked)
        held_signals_deliver(carrier_signal);
}

static bool handler_allows_samples(signal_set mask)
{
    return guard.signal && !(mask & SIGNAL_BIT(guard.signal)) && FRAME_ADDRESS > guard.roomy_above;
}

int carrier_change_mask(int how, const sigset_t *set, sigset_t *old_set)
{
    carrier_check_guard();
    signal_set guarded = is_guarding() ? carrier_bit() : 0;
    signal_set asked = set ? signal_set_of(set) & carrier_blockable_signals() : 0;
    signal_set passed = how == SIG_UNBLOCK ? asked & ~guarded : (asked & ~carrier_bit()) | guarded;
    signal_set real_before = 0;
    /* The kernel writes to the program's set, so that a bad address gives EFAULT. */
    void *answer = old_set ? (void *)old_set : &real_before;
    int error = change_real_mask(how, set ? &passed : NULL, answer);
    if (error)
        return error;
    real_before = signal_set_of(answer);
    bool guard_was_undone = guarded & ~real_before;
    real_before &= ~guarded;

    signal_set before = real_before | (believed_blocked(real_before) ? carrier_bit() : 0);
    signal_set after = changed_mask(how, before, asked);
    /* A bit that the kernel set for a handler stays real, so that it ends with the handler. */
    if (set && (real_before & after & carrier_bit()))
        signals_change(SIG_BLOCK, carrier_bit());
    else if (set)
        believe(after);
    if (guard_was_undone || (guarded && set && handler_allows_samples(after)))
        end_guard();
    if (old_set)
        signal_set_store(old_set, before);
    return 0;
}

/* Like sigsuspend, ppoll is a cancellation point; and a static program still has libc's. */
static int suspend(const sigset_t *mask)
{
    carrier_took_sample = false;
    int result = ppoll(NULL, 0, NULL, mask);
    /* A sample that is due when the wait ends goes first, and its return puts the old mask back
     * before the signal that ended the wait has been handled. */
    if (carrier_took_sample && (signals_pending() & ~signal_set_of(mask)))
        ppoll(NULL, 0, &(struct timespec){0, 0}, mask);
    return result;
}

int carrier_suspend(const sigset_t *mask, bool program_handles_it)
{
    if (!program_handles_it || (signal_set_of(mask) & carrier_bit()) || !carrier_reveal())
        return suspend(mask);

    struct belief outside_wait = belief;
    belief.blocked = false;
    recipient_set_blocking(false);
    held_signals_deliver(carrier_signal);
    int result = suspend(mask);
    belief = outside_wait;
    carrier_conceal(true);
    return result;
}

bool carrier_reveal(void)
{
    if (!belief.blocked || !believed_blocked(signals_change(SIG_BLOCK, 0)))
        return false;
    return !(signals_change(SIG_BLOCK, carrier_bit()) & carrier_bit());
}

void carrier_conceal(bool revealed)
{
    signal_set carrier = carrier_bit();
    if (revealed)
        change_real_mask(SIG_UNBLOCK, &carrier, NULL);
}
