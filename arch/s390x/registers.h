/* Where s390x keeps its registers in a signal context, and what the stack walk must know of it. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/code.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.psw.addr;
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gregs[15];
}

#define ARCH_CFA_ABOVE_SP 160
#define ARCH_FOLLOWED_REGISTERS ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, 11, 16, 17

/* Numbers 16 to 31 are the floating-point registers, in which gcc saves the others, even the SP. */
enum {
    ARCH_REGISTER_COUNT = 33,
    ARCH_SP_REGISTER = 15,
    ARCH_PC_REGISTER = 32,
    ARCH_RETURN_REGISTER = 14,
    ARCH_CALL_PUSHES = 0,
    ARCH_LONGEST_CALL = 6,
    ARCH_CODE_BEFORE = 0,
    ARCH_CODE_AFTER = 2,
};

static inline size_t arch_context_offset(unsigned number)
{
    static const uint8_t float_slots[] = {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15};
    if (number == ARCH_PC_REGISTER)
        return offsetof(ucontext_t, uc_mcontext.psw.addr);
    if (number < 16)
        return offsetof(ucontext_t, uc_mcontext.gregs) + number * sizeof(uint64_t);
    return offsetof(ucontext_t, uc_mcontext.fpregs.fprs) +
           float_slots[number - 16] * sizeof(uint64_t);
}

/* brasl, bras or basr, with r14 */
static inline bool arch_follows_call(const uint8_t *code, unsigned mode)
{
    (void)mode;
    return (code[-6] == 0xc0 && code[-5] == 0xe5) || (code[-4] == 0xa7 && code[-3] == 0xe5) ||
           (code[-2] == 0x0d && code[-1] >> 4 == ARCH_RETURN_REGISTER);
}

/* svc SYS_rt_sigreturn, whose context follows a word and a siginfo_t; or svc SYS_sigreturn, whose
 * frame has only the registers, after two words. */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    if (code[0] == 0x0a && code[1] == 173)
        return ARCH_CFA_ABOVE_SP + 8 + 128;
    if (code[0] == 0x0a && code[1] == 119)
        return ARCH_CFA_ABOVE_SP + 16 - (int)offsetof(ucontext_t, uc_mcontext);
    return -1;
}

#endif
