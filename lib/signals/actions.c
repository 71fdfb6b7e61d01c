#include "actions.h"

#include "carrier.h"
#include "os/compiler.h"
#include "os/environment.h"
#include "os/libc.h"
#include "os/lock.h"
#include "os/process.h"
#include "os/text.h"

static struct lock lock;
static signal_handler *own_handler;
static bool catches_endings, has_tight_stack, is_under_valgrind;
static int dump_signal;
static signal_set caught; /* those that have had our handler */

/* Valid while the real action is still the one derived from it: libc itself and raw system calls
 * change actions unseen. */
static struct sigaction believed[HIGHEST_SIGNAL + 1];

/* The kernel forces these on a thread for an instruction that it ran. */
#define FORCED_SIGNALS                                                                             \
    (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |          \
     SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))

bool signal_is_deadly(int number)
{
    const signal_set harmless = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) |
                                SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) |
                                SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU);
    /* Only a forced signal kills the first process of a container. */
    return SIGNAL_BIT(number) & (owner_process == 1 ? FORCED_SIGNALS : ~harmless);
}

static bool needs_own_handler(int number, const struct sigaction *action)
{
    if (number == carrier_signal || number == dump_signal)
        return true;
    /* valgrind keeps the highest signal for itself, and complains of a handler. */
    if (!catches_endings || !signal_is_deadly(number) ||
        (is_under_valgrind && number == HIGHEST_SIGNAL))
        return false;
    /* abort and SA_RESETHAND both make the action the default unseen. */
    return action->sa_handler == SIG_DFL || number == SIGABRT ||
           (action_has_handler(action) && (action->sa_flags & SA_RESETHAND));
}

signal_set actions_mask_for_handler(const struct sigaction *action)
{
    signal_set mask = signal_set_of(&action->sa_mask);
    /* With SA_NODEFER a program may leave by longjmp and never restore the mask. */
    if (has_tight_stack && (action->sa_flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK)
        return mask | carrier_bit();
    return actions_program_handles(carrier_signal) ? mask : mask & ~carrier_bit();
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
    struct sigaction real = *action;
    if (needs_own_handler(number, action)) {
        caught |= SIGNAL_BIT(number);
        real.sa_sigaction = own_handler;
        real.sa_flags = flags_for_own_handler(number, action) | SA_SIGINFO;
        signal_set_store(&real.sa_mask, ALL_SIGNALS);
    } else if (action_has_handler(action)) {
        signal_set_store(&real.sa_mask, actions_mask_for_handler(action));
    }
    return libc_sigaction(number, &real, NULL);
}

static int read_action(int number, struct sigaction *action)
{
    if (libc_sigaction(number, NULL, action))
        return -1;
    if (action->sa_sigaction == own_handler)
        *action = believed[number];
    else if (action_has_handler(action) && action->sa_handler == believed[number].sa_handler)
        action->sa_mask = believed[number].sa_mask;
    return 0;
}

static void derive_again(int number)
{
    struct sigaction action;
    if (number == SIGKILL || read_action(number, &action))
        return;
    bool was_caught = caught & SIGNAL_BIT(number);
    believed[number] = action;
    if (was_caught || action_has_handler(&action) || needs_own_handler(number, &action))
        install(number, &action);
}

static void derive_all_again(void)
{
    int saved_errno = errno;
    for (int number = 1; number <= HIGHEST_SIGNAL; number++)
        derive_again(number);
    errno = saved_errno;
}

void actions_share_carrier(signal_handler *handler)
{
    lock_take(&lock);
    own_handler = handler;
    const char *preloaded = environment_value("LD_PRELOAD");
    for (; preloaded && *preloaded; preloaded++)
        if (after_prefix(preloaded, "/vgpreload_core"))
            is_under_valgrind = true;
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
    if (!own_handler || READ_SHARED(has_tight_stack) || !in_owner_process())
        return;
    lock_take(&lock);
    WRITE_SHARED(has_tight_stack, true);
    derive_all_again();
    lock_release(&lock);
}

static int write_action(int number, const struct sigaction *action)
{
    /* The program found our handler by some other way, and is putting it back. */
    if (action->sa_sigaction == own_handler || !in_owner_process())
        return libc_sigaction(number, action, NULL);
    if (install(number, action))
        return -1;
    bool handled_carrier = actions_program_handles(carrier_signal);
    believed[number] = *action;
    if (handled_carrier != actions_program_handles(carrier_signal))
        derive_all_again();
    return 0;
}

int actions_change(int number, const struct sigaction *action, struct sigaction *old_action)
{
    if (!own_handler || number < 1 || number > HIGHEST_SIGNAL)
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
    if (lock_held_by_this_thread() || !in_owner_process()) {
        *action = believed[number];
        return;
    }
    lock_take(&lock);
    *action = believed[number];
    if (action_has_handler(action) && (action->sa_flags & SA_RESETHAND)) {
        believed[number].sa_handler = SIG_DFL;
        install(number, &believed[number]);
    }
    lock_release(&lock);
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
        if (believed[number].sa_handler != SIG_IGN ||
            !needs_own_handler(number, &believed[number]) || read_action(number, &action) ||
            action.sa_handler != SIG_IGN)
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

void actions_after_fork(pid_t parent)
{
    lock_clear(&lock);
    /* Which signals are deadly differs for a container's first process. */
    if (parent == 1 || owner_process == 1)
        derive_all_again();
}
