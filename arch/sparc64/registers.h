/* Where SPARC keeps the PC and the SP in a signal context. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "signal_frame.h"

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const struct sparc_signal_frame *)context)->pc;
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    const uintptr_t stack_bias = 2047;
    return ((const struct sparc_signal_frame *)context)->outs[6] + stack_bias;
}

#define ARCH_HAS_STACK_WALK 0

#endif
