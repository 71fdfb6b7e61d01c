/* System calls without libc: no errno, no cancellation point, no sanitizer or interposer in the
 * way. Each returns a negative errno on failure. */
#ifndef GMON2_KERNEL_H
#define GMON2_KERNEL_H

#include "arch.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

/* 32-bit musl has other names for the calls that take a kernel_time. */
#ifndef SYS_clock_gettime
#define SYS_clock_gettime SYS_clock_gettime32
#define SYS_clock_getres SYS_clock_getres_time32
#endif
#ifndef SYS_timer_settime
#define SYS_timer_settime SYS_timer_settime32
#endif

/* Older headers lack this. An older kernel leaves it out, and getauxval gives 0. */
#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

#define KERNEL_CALL(...) KERNEL_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_CALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

/* The kernel's timespec, whatever width libc gives time_t. */
struct kernel_time {
    long seconds, nanoseconds;
};

static inline pid_t kernel_process_id(void)
{
    return KERNEL_CALL(SYS_getpid);
}

static inline pid_t kernel_thread_id(void)
{
    return KERNEL_CALL(SYS_gettid);
}

/* 0 with no filter. -EINVAL under qemu-user, which keeps the call from its guests. */
static inline long kernel_seccomp_mode(void)
{
    return KERNEL_CALL(SYS_prctl, PR_GET_SECCOMP);
}

/* The calling thread's real one; all zero on failure. */
static inline stack_t kernel_signal_stack(void)
{
    stack_t stack = {0};
    KERNEL_CALL(SYS_sigaltstack, NULL, &stack);
    return stack;
}

/* UINT64_MAX if there is none, or on failure. */
static inline uint64_t kernel_soft_limit(int resource)
{
    uint64_t soft_and_hard[2] = {UINT64_MAX};
    KERNEL_CALL(SYS_prlimit64, 0, resource, NULL, soft_and_hard);
    return soft_and_hard[0];
}

/* In nanoseconds; 0 on failure. */
uint64_t kernel_clock(clockid_t clock);

void kernel_sleep_ms(long milliseconds);

/* Zeroed private memory, or NULL. */
void *kernel_map(size_t size);

/* Addresses that fault and count as no memory, or NULL. The second makes some of them usable, and
 * the third undoes that. */
void *kernel_reserve(size_t size);
bool kernel_map_reserved(void *start, size_t size);
bool kernel_reserve_again(void *start, size_t size);

/* Sends the signal to a thread when the clock has gone on by the first time, and then after each
 * period unless that is 0. Both are in nanoseconds. Returns the timer. */
int kernel_start_timer(clockid_t clock, pid_t thread_id, int signal, const void *mark,
                       uint64_t first, uint64_t period);

/* The first pages of a descriptor, shared and read-only, or NULL. */
void *kernel_map_descriptor(int descriptor, size_t size);

/* Writable memory that forked children share, or NULL. Zeroed if the descriptor is -1. */
void *kernel_map_shared(int descriptor, size_t size);

/* Shared and anonymous addresses that fault, or NULL. */
void *kernel_reserve_shared(size_t size);

/* Anonymous, and where possible not filled in after mlockall(MCL_FUTURE). */
void *kernel_map_shared_lazily(size_t size);

/* Moves a mapping to one of another size, or returns NULL and leaves it alone. */
void *kernel_remap(void *memory, size_t old_size, size_t new_size);

void kernel_unmap(void *memory, size_t size);

bool kernel_can_read(uintptr_t address);

#endif
