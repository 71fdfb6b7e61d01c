/* All that the stack walk knows about RISC-V. x86_64/registers.h explains each item. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/code.h"

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.__gregs[REG_PC];
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.__gregs[REG_SP];
}

#define ARCH_HAS_EH_FRAME_BY_DEFAULT 0
#define ARCH_FP_REGISTER 8
#define ARCH_FP_TO_RECORD (-16)
#define ARCH_RETURN_ENDS_FRAME 1
#define ARCH_FRAME_SIZE_REGISTER 5
#define ARCH_FOLLOWED_REGISTERS                                                                    \
    ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, ARCH_FP_REGISTER, ARCH_FRAME_SIZE_REGISTER

enum {
    ARCH_REGISTER_COUNT = 32,
    ARCH_SP_REGISTER = 2,
    ARCH_PC_REGISTER = 0, /* in place of the zero register, as in a signal context */
    ARCH_RETURN_REGISTER = 1,
    ARCH_CALL_PUSHES = 0,
    ARCH_LONGEST_CALL = 4,
    ARCH_CODE_BEFORE = 8,
    ARCH_CODE_AFTER = 12,
};

static inline size_t arch_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.__gregs) + number * sizeof(uint64_t);
}

/* jal ra, jalr ra or c.jalr */
static inline bool arch_follows_call(const uint8_t *code, unsigned mode)
{
    (void)mode;
    uint32_t word = code_word(code - 4);
    return (word & 0xfff) == 0x0ef || (word & 0x7fff) == 0x00e7 || (word >> 16 & 0xf07f) == 0x9002;
}

/* auipc t3; ld t3, n(t3); jalr t1, t3 */
#define arch_plt_pushed arch_plt_pushed
static inline int arch_plt_pushed(const uint8_t *code)
{
    for (const uint8_t *entry = code; entry >= code - 8; entry -= 4)
        if ((code_word(entry) & 0xfff) == 0xe17 && code_word(entry + 8) == 0x000e0367)
            return 0;
    return -1;
}

/* li a7, SYS_rt_sigreturn; ecall. The context follows a siginfo_t. */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    return code_word(code) == 0x08b00893 && code_word(code + 4) == 0x00000073 ? 128 : -1;
}

#endif
