#include "actions.h"

#include "carrier.h"
#include "os/compiler.h"
#include "os/environment.h"
#include "os/libc.h"
#include "os/lock.h"
#include "os/process.h"
#include "settings/settings.h"

static struct lock lock;
static struct own_handlers own;
static bool catches_endings, has_tight_stack, has_threads, is_under_valgrind;
static int dump_signal;
static signal_set caught; /* those that have had a handler of ours */
static FILE_BACKED signal_handler *_Atomic fault_seizer;

/* Valid while the real action is still the one derived from it: libc itself and raw system calls
 * change actions unseen. */
static struct sigaction believed[HIGHEST_SIGNAL + 1];
static struct program_handler forwarded[HIGHEST_SIGNAL + 1];

#define IGNORED_BY_DEFAULT                                                                         \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))
#define STOPPING_BY_DEFAULT                                                                        \
    (SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))
#define UNBLOCKABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

/* The flags that may differ between the program's action and the real one. */
#define CHANGED_FLAGS (SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND)

bool signal_is_deadly(int number)
{
    /* The first process of a container dies only of what the kernel forces on it. A trap cannot be
     * forced a second time, so it is not caught. */
    return SIGNAL_BIT(number) &
           (owner_process == 1 ? FAULT_SIGNALS : ~(IGNORED_BY_DEFAULT | STOPPING_BY_DEFAULT));
}

static bool is_own(signal_handler *handler)
{
    return handler && (handler == own.shared || handler == own.deadly ||
                       handler == own.forwarding || handler == fault_seizer);
}

struct program_handler actions_describe_handler(int number, const struct sigaction *action)
{
    struct program_handler handler = {
        .function = action->sa_sigaction,
        .flags = action->sa_flags,
        .mask = signal_set_of(&action->sa_mask) & ~UNBLOCKABLE,
    };
    if (!(handler.flags & SA_NODEFER))
        handler.mask |= SIGNAL_BIT(number);
    /* The program's handlers are sampled too, unless it has a use for the carrier itself. */
    if ((handler.mask & carrier_bit()) &&
        (number == carrier_signal || actions_program_handles(carrier_signal)))
        return handler;
    handler.hides_carrier = handler.mask & carrier_bit();
    /* With SA_NODEFER, the program has allowed for a second frame. */
    handler.may_have_tight_stack = carrier_signal && has_tight_stack &&
                                   (handler.flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
    handler.mask &= ~carrier_bit();
    handler.mask |= handler.may_have_tight_stack ? carrier_bit() : 0;
    return handler;
}

static bool needs_forwarding(int number, const struct sigaction *action)
{
    struct program_handler handler = actions_describe_handler(number, action);
    /* SA_RESETHAND would make the action the default unseen. */
    return handler.hides_carrier || handler.may_have_tight_stack ||
           (signals_left_open & SIGNAL_BIT(number)) ||
           (catches_endings && (action->sa_flags & SA_RESETHAND));
}

/* NULL if the kernel is given the program's action as it is. */
static signal_handler *own_handler_for(int number, const struct sigaction *action)
{
    if (number == carrier_signal || number == dump_signal)
        return own.shared;
    /* valgrind keeps the highest signal for itself, and complains of a handler. */
    bool may_end = catches_endings && signal_is_deadly(number) &&
                   !(is_under_valgrind && number == HIGHEST_SIGNAL);
    if (action->sa_handler == SIG_DFL)
        return may_end ? own.deadly : NULL;
    /* abort makes the action the default unseen. */
    if (may_end && number == SIGABRT)
        return own.shared;
    return action_has_handler(action) && needs_forwarding(number, action) ? own.forwarding : NULL;
}

static int flags_for_own_handler(int number, const struct sigaction *action)
{
    /* If threads change while one is on a signal stack, memcheck misses that thread's next large
     * frame and reports each use of it. */
    bool returns = number == carrier_signal || number == dump_signal;
    int stack = is_under_valgrind && returns ? 0 : SA_ONSTACK;
    if (!action_has_handler(action))
        return stack | SA_RESTART;
    return (action->sa_flags & (SA_ONSTACK | SA_RESTART)) | (number == carrier_signal ? stack : 0);
}

static int install(int number, const struct sigaction *action)
{
    signal_handler *handler = own_handler_for(number, action);
    if (fault_seizer)
        return 0;
    if (!handler)
        return libc_sigaction(number, action, NULL);

    struct sigaction real = *action;
    real.sa_sigaction = handler;
    real.sa_flags = (action->sa_flags & ~CHANGED_FLAGS) | SA_SIGINFO;
    if (handler == own.forwarding) {
        forwarded[number] = actions_describe_handler(number, action);
        real.sa_flags |= action->sa_flags & (SA_ONSTACK | SA_RESTART | SA_NODEFER);
        signal_set_store(&real.sa_mask, forwarded[number].mask);
    } else {
        real.sa_flags |= flags_for_own_handler(number, action);
        signal_set_store(&real.sa_mask, ALL_SIGNALS & ~signals_left_open);
    }
    caught |= SIGNAL_BIT(number);
    return libc_sigaction(number, &real, NULL);
}

static int read_action(int number, struct sigaction *action)
{
    if (libc_sigaction(number, NULL, action))
        return -1;
    if (is_own(action->sa_sigaction))
        *action = believed[number];
    return 0;
}

static void derive_again(int number)
{
    struct sigaction action;
    if (number == SIGKILL || read_action(number, &action))
        return;
    believed[number] = action;
    if ((caught & SIGNAL_BIT(number)) || own_handler_for(number, &action))
        install(number, &action);
}

static void derive_all_again(void)
{
    int saved_errno = errno;
    for (int number = 1; number <= HIGHEST_SIGNAL; number++)
        derive_again(number);
    errno = saved_errno;
}

void actions_prepare(const struct own_handlers *handlers)
{
    lock_take(&lock);
    own = *handlers;
    is_under_valgrind = environment_shows_valgrind();
    if (carrier_signal)
        derive_again(carrier_signal);
    lock_release(&lock);
}

void actions_catch_endings(int signal_for_dumps)
{
    lock_take(&lock);
    catches_endings = true;
    dump_signal = signal_for_dumps;
    derive_all_again();
    lock_release(&lock);
}

void actions_note_tight_stack(void)
{
    if (!own.shared || READ_SHARED(has_tight_stack) || !in_owner_process())
        return;
    lock_take(&lock);
    WRITE_SHARED(has_tight_stack, true);
    derive_all_again();
    lock_release(&lock);
}

static signal_set bit_if_ignored(int number, const struct sigaction *action)
{
    bool is_ignored = action->sa_handler == SIG_IGN ||
                      (action->sa_handler == SIG_DFL && (SIGNAL_BIT(number) & IGNORED_BY_DEFAULT));
    /* The dump signal is caught later, when profiling starts. */
    if (!is_ignored || own_handler_for(number, action) || number == settings.dump_signal)
        return 0;
    return SIGNAL_BIT(number) & ~(FORCED_SIGNALS | RUNTIME_MASK_MARK);
}

/* They stay open when the program handles them again, as another thread may already be relying on
 * its mask. The forwarding handler then puts them off. */
static void leave_open(signal_set signals)
{
    if (!(signals & ~signals_left_open))
        return;
    signals_left_open = signals_left_open | signals;
    if (carrier_signal)
        derive_again(carrier_signal);
    if (dump_signal)
        derive_again(dump_signal);
}

void actions_note_threads(void)
{
    if (READ_SHARED(has_threads))
        return;
    int saved_errno = errno;
    lock_take(&lock);
    signal_set ignored = 0;
    for (int number = 1; number <= HIGHEST_SIGNAL; number++) {
        struct sigaction action;
        if (read_action(number, &action) == 0)
            ignored |= bit_if_ignored(number, &action);
    }
    leave_open(ignored);
    WRITE_SHARED(has_threads, true);
    lock_release(&lock);
    errno = saved_errno;
}

/* libc adds its restorer, and the kernel drops the flags that it does not know. */
static void believe_as_kernel_would(int number, const struct sigaction *asked)
{
    struct sigaction *action = &believed[number], real;
    *action = *asked;
    if (!own_handler_for(number, asked) || libc_sigaction(number, NULL, &real))
        return;
    action->sa_flags = (real.sa_flags & ~CHANGED_FLAGS) | (asked->sa_flags & CHANGED_FLAGS);
    action->sa_restorer = real.sa_restorer;
    signal_set_store(&action->sa_mask, signal_set_of(&asked->sa_mask) & ~UNBLOCKABLE);
}

static int write_action(int number, const struct sigaction *action)
{
    /* The program found our handler by some other way, and is putting it back. */
    if (is_own(action->sa_sigaction) || !in_owner_process())
        return libc_sigaction(number, action, NULL);
    if (install(number, action))
        return -1;
    bool handled_carrier = actions_program_handles(carrier_signal);
    believe_as_kernel_would(number, action);
    if (handled_carrier != actions_program_handles(carrier_signal))
        derive_all_again();
    if (has_threads)
        leave_open(bit_if_ignored(number, action));
    return 0;
}

int actions_change(int number, const struct sigaction *action, struct sigaction *old_action)
{
    if (!own.shared || number < 1 || number > HIGHEST_SIGNAL)
        return libc_sigaction(number, action, old_action);

    /* The program's memory is touched outside the lock, where a fault can reach its handler. */
    struct sigaction asked, before;
    if (action)
        asked = *action;
    /* A vfork child could be killed while it holds its parent's lock. */
    bool locks = in_owner_process();
    if (locks)
        lock_take(&lock);
    int result = old_action ? read_action(number, &before) : 0;
    if (!result && action)
        result = write_action(number, &asked);
    if (locks)
        lock_release(&lock);
    if (!result && old_action)
        *old_action = before;
    return result;
}

void actions_take(int number, struct sigaction *action)
{
    bool locks = !lock_held_by_this_thread() && in_owner_process();
    if (locks)
        lock_take(&lock);
    *action = believed[number];
    if (action_has_handler(action) && (action->sa_flags & SA_RESETHAND)) {
        struct sigaction reset = *action;
        reset.sa_handler = SIG_DFL;
        write_action(number, &reset);
    }
    if (locks)
        lock_release(&lock);
}

const struct program_handler *actions_forwarded(int number)
{
    return &forwarded[number];
}

bool actions_are_under_valgrind(void)
{
    return is_under_valgrind;
}

bool actions_program_handles(int number)
{
    return action_has_handler(&believed[number]);
}

void actions_reveal_ignored(bool reveal)
{
    for (int number = 1; number <= HIGHEST_SIGNAL; number++) {
        struct sigaction action;
        /* A vfork child's own changes are not in the table. */
        if (believed[number].sa_handler != SIG_IGN || !own_handler_for(number, &believed[number]) ||
            read_action(number, &action) || action.sa_handler != SIG_IGN)
            continue;
        if (reveal)
            libc_sigaction(number, &action, NULL);
        else
            install(number, &action);
    }
}

bool actions_would_end_process(int number)
{
    struct sigaction action;
    return catches_endings && number >= 1 && number <= HIGHEST_SIGNAL && number != dump_signal &&
           number != carrier_signal && number != SIGKILL && signal_is_deadly(number) &&
           actions_change(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

void actions_seize_faults(signal_handler *handler)
{
    fault_seizer = handler;
    static struct sigaction action;
    action = (struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_NODEFER};
    signal_set_store(&action.sa_mask, ALL_SIGNALS & ~FAULT_SIGNALS);
    for (int number = 1; number <= HIGHEST_SIGNAL; number++)
        if (SIGNAL_BIT(number) & FAULT_SIGNALS)
            libc_sigaction(number, &action, NULL);
    signals_left_open = signals_left_open | FAULT_SIGNALS;
}

void actions_after_fork(pid_t parent)
{
    lock_clear(&lock);
    if (fault_seizer) {
        /* The parent is dying, and the child is not. */
        fault_seizer = NULL;
        signals_left_open = signals_left_open & ~FAULT_SIGNALS;
        for (int number = 1; number <= HIGHEST_SIGNAL; number++)
            if (SIGNAL_BIT(number) & FAULT_SIGNALS)
                install(number, &believed[number]);
    }
    /* Which signals are deadly differs for a container's first process. */
    if (parent == 1 || owner_process == 1)
        derive_all_again();
}
