/* What the runtime needs from i386, apart from the stack walk's registers.h. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

#include <stdint.h>

long arch_syscall(long number, long a, long b, long c, long d, long e, long f);

/* The one increment in 2^32 that carries is atomic, so that no dump sees half of it. */
#define arch_increment arch_increment
static inline void arch_increment(uint64_t *counter)
{
    typedef uint32_t __attribute__((may_alias)) half;
    half *halves = (half *)counter;
    if (__builtin_expect(halves[0] == UINT32_MAX, 0))
        __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
    else
        __asm__("addl $1, %0; jnc 1f; incl %1; 1:" : "+m"(halves[0]), "+m"(halves[1]));
}

#define arch_call_saving_vectors arch_call_saving_vectors
void arch_call_saving_vectors(void (*function)(void *), void *argument);

#define arch_prepare arch_prepare
void arch_prepare(void);

#include "../generic/defaults.h"

#endif
