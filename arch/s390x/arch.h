/* What the runtime needs from s390x. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

#include <stdint.h>
#include <sys/syscall.h>

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    /* mmap takes its arguments in memory. */
    long block[] = {a, b, c, d, e, f};
    long first = number == SYS_mmap ? (long)block : a;
    register long r1 __asm__("r1") = number, r2 __asm__("r2") = first, r3 __asm__("r3") = b;
    register long r4 __asm__("r4") = c, r5 __asm__("r5") = d, r6 __asm__("r6") = e;
    register long r7 __asm__("r7") = f;
    __asm__ volatile("svc 0"
                     : "+d"(r2)
                     : "d"(r1), "d"(r3), "d"(r4), "d"(r5), "d"(r6), "d"(r7)
                     : "memory");
    return r2;
}

#define arch_increment arch_increment
static inline void arch_increment(uint64_t *counter)
{
    __asm__("agsi %0, 1" : "+S"(*counter) : : "cc");
}

#define arch_call_saving_vectors arch_call_saving_vectors
void arch_call_saving_vectors(void (*function)(void *), void *argument);

#define arch_prepare arch_prepare
void arch_prepare(void);

#include "../generic/defaults.h"

#endif
