/* The thread's real signal mask, in the kernel's own form. */
#ifndef GMON2_SIGNAL_SET_H
#define GMON2_SIGNAL_SET_H

#include "kernel.h"

#include <signal.h>

typedef uint64_t signal_set;

enum { HIGHEST_SIGNAL = 64 };

#define SIGNAL_BIT(number) ((signal_set)1 << ((number)-1))

/* A seccomp filter's SIGSYS kills if it is blocked, where the program may mean to handle it. */
#define ALL_SIGNALS (~SIGNAL_BIT(SIGSYS))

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

/* Returns the mask as it was before. */
static inline signal_set signals_change(int how, signal_set set)
{
    signal_set before = 0;
    KERNEL_CALL(SYS_rt_sigprocmask, how, &set, &before, sizeof set);
    return before;
}

static inline signal_set signals_block_all(void)
{
    return signals_change(SIG_BLOCK, ALL_SIGNALS);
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
