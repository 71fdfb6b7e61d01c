/* What the runtime needs from AArch64, apart from the stack walk's registers.h. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

#include <stdint.h>

enum { ARCH_INSTRUCTION_ALIGNMENT = 4 };

/* A real call, because the kernel discards the SVE registers. */
__attribute__((noinline, unused)) static long arch_syscall(long number, long a, long b, long c,
                                                           long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline uint64_t arch_float_status(void)
{
    uint64_t status;
    __asm__ volatile("mrs %0, fpsr" : "=r"(status) : : "memory");
    return status;
}

static inline void arch_set_float_status(uint64_t status)
{
    __asm__ volatile("msr fpsr, %0" : : "r"(status) : "memory");
}

#include "../generic/defaults.h"

#endif
