/* Where 32-bit ARM keeps the PC and the SP in a signal context. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include <stdint.h>
#include <ucontext.h>

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.arm_pc;
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.arm_sp;
}

#define ARCH_HAS_STACK_WALK 0
#define ARCH_HAS_EH_FRAME_BY_DEFAULT 0

#endif
