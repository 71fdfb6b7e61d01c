/* What the runtime needs from 64-bit POWER. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

#include <stdint.h>

/* The kernel reports a failure in a condition bit, with a positive errno. */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r0 __asm__("r0") = number, r3 __asm__("r3") = a, r4 __asm__("r4") = b;
    register long r5 __asm__("r5") = c, r6 __asm__("r6") = d, r7 __asm__("r7") = e;
    register long r8 __asm__("r8") = f;
    __asm__ volatile("sc; bns+ 1f; neg %1, %1; 1:"
                     : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5), "+r"(r6), "+r"(r7), "+r"(r8)
                     :
                     : "r9", "r10", "r11", "r12", "cr0", "ctr", "xer", "memory");
    return r3;
}

static inline uint64_t arch_float_status(void)
{
    uint64_t status;
    __asm__ volatile("mffs %0" : "=d"(status) : : "memory");
    return status;
}

static inline void arch_set_float_status(uint64_t status)
{
    __asm__ volatile("mtfsf 255, %0" : : "d"(status) : "memory");
}

#include "../generic/defaults.h"

#endif
