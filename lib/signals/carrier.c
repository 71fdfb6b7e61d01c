#include "carrier.h"

#include "os/compiler.h"
#include "os/process.h"

#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

int carrier_signal;

/* siglongjmp, setcontext and a handler's return change the real mask unseen. So the bit counts as
 * set only while all signals that were blocked along with it still are. */
static THREAD_LOCAL struct belief {
    bool blocked;
    signal_set companions;
} belief;

enum { EMPTY, BUSY, FULL };

struct held_signal {
    _Atomic int state;
    siginfo_t info;
};

static THREAD_LOCAL struct held_signal held_for_thread;
static struct held_signal held_for_process;

static struct carrier_seat *seats;
static THREAD_LOCAL struct carrier_seat *own_seat;

static bool believed_blocked(signal_set real_mask)
{
    return belief.blocked && (real_mask & belief.companions) == belief.companions;
}

/* Like the kernel, keeps the first of several. */
static void hold(struct held_signal *held, const siginfo_t *info)
{
    if (!atomic_compare_exchange_strong(&held->state, &(int){EMPTY}, BUSY))
        return;
    held->info = *info;
    held->state = FULL;
}

static bool release(struct held_signal *held, siginfo_t *info)
{
    if (!atomic_compare_exchange_strong(&held->state, &(int){FULL}, BUSY))
        return false;
    *info = held->info;
    held->state = EMPTY;
    return true;
}

signal_set carrier_pending(void)
{
    return held_for_thread.state == FULL || held_for_process.state == FULL ? carrier_bit() : 0;
}

/* A reminder makes a thread's handler look for a held signal. The kernel would not let us pass the
 * signal itself on with its sender's details. */
static bool remind(pid_t thread_id)
{
    siginfo_t reminder = {.si_signo = carrier_signal, .si_code = SI_QUEUE};
    reminder.si_value.sival_ptr = &held_for_process;
    return !KERNEL_CALL(SYS_rt_tgsigqueueinfo, owner_process, thread_id, carrier_signal, &reminder);
}

static bool is_reminder(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == &held_for_process;
}

static void deliver_held_signals(void)
{
    for (int slots = 2; slots && carrier_pending() && in_owner_process(); slots--)
        remind(kernel_thread_id());
}

static void remind_willing_thread(void)
{
    for (struct carrier_seat *seat = READ_SHARED(seats); seat; seat = seat->next)
        if (seat != own_seat && !seat->blocks && seat->thread_id && remind(seat->thread_id))
            return;
}

bool carrier_admit(siginfo_t *info, signal_set interrupted_mask)
{
    if (!believed_blocked(interrupted_mask))
        return !is_reminder(info) || release(&held_for_thread, info) ||
               release(&held_for_process, info);

    if (own_seat)
        own_seat->blocks = true;
    if (!is_reminder(info))
        hold(info->si_code == SI_TKILL ? &held_for_thread : &held_for_process, info);
    if (held_for_process.state == FULL)
        remind_willing_thread();
    return false;
}

void carrier_add_seat(struct carrier_seat *seat)
{
    seat->next = seats;
    WRITE_SHARED(seats, seat);
}

signal_set carrier_take_seat(struct carrier_seat *seat, pid_t thread_id, signal_set mask)
{
    if (mask & carrier_bit())
        belief = (struct belief){true, mask & ~carrier_bit()};
    mask &= ~carrier_bit();
    own_seat = seat;
    seat->blocks = believed_blocked(mask);
    seat->thread_id = thread_id;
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
static signal_set blockable_signals(void)
{
    signal_set reserved = (SIGNAL_BIT(SIGRTMIN) - 1) & ~(SIGNAL_BIT(32) - 1);
    return ~(reserved | SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP));
}

static signal_set changed_mask(int how, signal_set mask, signal_set set)
{
    return how == SIG_BLOCK ? mask | set : how == SIG_UNBLOCK ? mask & ~set : set;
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
    if (own_seat)
        own_seat->blocks = blocked;
    if (!blocked)
        deliver_held_signals();
}

int carrier_change_mask(int how, const sigset_t *set, sigset_t *old_set)
{
    signal_set asked = set ? signal_set_of(set) & blockable_signals() : 0;
    signal_set passed = how == SIG_UNBLOCK ? asked : asked & ~carrier_bit();
    signal_set real_before = 0;
    int error = change_real_mask(how, set ? &passed : NULL, &real_before);
    if (error)
        return error;

    signal_set before = real_before | (believed_blocked(real_before) ? carrier_bit() : 0);
    signal_set after = changed_mask(how, before, asked);
    /* A bit that the kernel set for a handler stays real, so that it ends with the handler. */
    if (set && (real_before & after & carrier_bit()))
        signals_change(SIG_BLOCK, carrier_bit());
    else if (set)
        believe(after);
    if (old_set)
        signal_set_store(old_set, before);
    return 0;
}

int carrier_suspend(const sigset_t *mask, bool program_handles_it)
{
    /* Like sigsuspend, ppoll is a cancellation point; and a static program still has libc's. */
    if (!program_handles_it || (signal_set_of(mask) & carrier_bit()) || !carrier_reveal())
        return ppoll(NULL, 0, NULL, mask);

    struct belief outside_wait = belief;
    belief.blocked = false;
    if (own_seat)
        own_seat->blocks = false;
    deliver_held_signals();
    int result = ppoll(NULL, 0, NULL, mask);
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

void carrier_after_fork(void)
{
    held_for_thread.state = held_for_process.state = EMPTY;
    seats = own_seat;
    if (own_seat) {
        own_seat->next = NULL;
        own_seat->thread_id = kernel_thread_id();
    }
}
