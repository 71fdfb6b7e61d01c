/* What the runtime needs from 64-bit SPARC. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

#include "signal_frame.h"

/* The kernel reports a failure in the carry bit, with a positive errno. */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long g1 __asm__("g1") = number, o0 __asm__("o0") = a, o1 __asm__("o1") = b;
    register long o2 __asm__("o2") = c, o3 __asm__("o3") = d, o4 __asm__("o4") = e;
    register long o5 __asm__("o5") = f;
    __asm__ volatile("ta 0x6d; bcs,a %%xcc, 1f; neg %0; 1:"
                     : "+r"(o0), "+r"(o1), "+r"(g1)
                     : "r"(o2), "r"(o3), "r"(o4), "r"(o5)
                     : "cc", "memory");
    return o0;
}

#define arch_signal_mask arch_signal_mask
static inline uint64_t *arch_signal_mask(void *context)
{
    return &((struct sparc_signal_frame *)context)->mask;
}

static inline uint64_t arch_float_status(void)
{
    uint64_t status;
    __asm__ volatile("stx %%fsr, %0" : "=m"(status) : : "memory");
    return status;
}

static inline void arch_set_float_status(uint64_t status)
{
    __asm__ volatile("ldx %0, %%fsr" : : "m"(status) : "memory");
}

#include "../generic/defaults.h"

#endif
