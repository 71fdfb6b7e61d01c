/* The thread's real signal mask, in the kernel's own form. */
#ifndef GMON2_SIGNAL_SET_H
#define GMON2_SIGNAL_SET_H

#include "compiler.h"
#include "kernel.h"

#include <signal.h>

typedef uint64_t signal_set;

enum { HIGHEST_SIGNAL = 64 };

#define SIGNAL_BIT(number) ((signal_set)1 << ((number)-1))

/* A seccomp filter's SIGSYS kills if it is blocked, where the program may mean to handle it. */
#define ALL_SIGNALS (~SIGNAL_BIT(SIGSYS))

/* The kernel forces these on a thread for an instruction that it ran. */
#define FAULT_SIGNALS                                                                              \
    (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE))
#define FORCED_SIGNALS (FAULT_SIGNALS | SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS))

/* libc keeps these two for itself and lets no program block them, so they mark a mask as ours. */
#define RUNTIME_MASK_MARK (SIGNAL_BIT(32) | SIGNAL_BIT(33))

/* What the runtime does not block: above all, signals that the program ignores. The kernel drops
 * such a signal only if it is not blocked. Otherwise it wakes another thread with it, whose wait
 * may then fail with EINTR. signals/actions.c keeps this set. */
extern HIDDEN _Atomic signal_set signals_left_open;

static inline signal_set signal_set_of(const sigset_t *set)
{
    signal_set bits;
    __builtin_memcpy(&bits, set, sizeof bits);
    return bits;
}

static inline void signal_set_store(sigset_t *set, signal_set bits)
{
    __builtin_memcpy(set, &bits, sizeof bits);
}

/* What sigprocmask makes of a mask. */
static inline signal_set changed_mask(int how, signal_set mask, signal_set set)
{
    return how == SIG_BLOCK ? mask | set : how == SIG_UNBLOCK ? mask & ~set : set;
}

/* Returns the mask as it was before. */
static inline signal_set signals_change(int how, signal_set set)
{
    signal_set before = 0;
    KERNEL_CALL(SYS_rt_sigprocmask, how, &set, &before, sizeof set);
    return before;
}

/* No handler of the program's runs until the mask is restored. */
static inline signal_set signals_block_all(void)
{
    return signals_change(SIG_BLOCK, ALL_SIGNALS & ~signals_left_open);
}

static inline void signals_restore(signal_set mask)
{
    KERNEL_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static inline signal_set signals_pending(void)
{
    signal_set pending = 0;
    KERNEL_CALL(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

#endif
