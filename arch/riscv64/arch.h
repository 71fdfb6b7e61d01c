/* What the runtime needs from RISC-V, apart from the stack walk's registers.h. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

#include <stdint.h>

enum { ARCH_INSTRUCTION_ALIGNMENT = 2 };

/* A real call, because the kernel discards the vector registers. */
__attribute__((noinline, unused)) static long arch_syscall(long number, long a, long b, long c,
                                                           long d, long e, long f)
{
    register long a7 __asm__("a7") = number, a0 __asm__("a0") = a, a1 __asm__("a1") = b;
    register long a2 __asm__("a2") = c, a3 __asm__("a3") = d, a4 __asm__("a4") = e;
    register long a5 __asm__("a5") = f;
    __asm__ volatile("ecall"
                     : "+r"(a0)
                     : "r"(a7), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5)
                     : "memory");
    return a0;
}

static inline uint64_t arch_float_status(void)
{
    uint64_t status;
    __asm__ volatile("frcsr %0" : "=r"(status) : : "memory");
    return status;
}

static inline void arch_set_float_status(uint64_t status)
{
    __asm__ volatile("fscsr %0" : : "r"(status) : "memory");
}

#include "../generic/defaults.h"

#endif
