/* All that the stack walk knows about i386. x86_64/registers.h explains each item. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/code.h"
#include "../generic/x86_calls.h"

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_EIP];
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_ESP];
}

#define ARCH_FP_REGISTER 5
#define ARCH_RETURN_ENDS_FRAME 1
#define ARCH_FOLLOWED_REGISTERS ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, ARCH_FP_REGISTER

enum {
    ARCH_REGISTER_COUNT = 9,
    ARCH_SP_REGISTER = 4,
    ARCH_PC_REGISTER = 8,
    ARCH_RETURN_REGISTER = 8,
    ARCH_CALL_PUSHES = 4,
    ARCH_CODE_BEFORE = 6,
    ARCH_CODE_AFTER = 12,
};

/* A context has the eight general registers in the opposite of DWARF's order. */
static inline size_t arch_context_offset(unsigned number)
{
    unsigned slot = number == ARCH_PC_REGISTER ? REG_EIP : REG_EAX - number;
    return offsetof(ucontext_t, uc_mcontext.gregs) + slot * sizeof(greg_t);
}

/* A PLT reaches the GOT by its address, or from ebx. */
static inline bool i386_jumps_through_got(const uint8_t *code)
{
    return code[0] == 0xff && (code[1] == 0x25 || code[1] == 0xa3);
}

static inline bool i386_pushes_from_got(const uint8_t *code)
{
    return code[0] == 0xff && (code[1] == 0x35 || code[1] == 0xb3);
}

#define arch_plt_pushed arch_plt_pushed
static inline int arch_plt_pushed(const uint8_t *code)
{
    const uint8_t push = 0x68, jump = 0xe9;
    const uint32_t endbr32 = 0xfb1e0ff3;
    code += code_word(code) == endbr32 ? 4 : 0;
    if (i386_jumps_through_got(code))
        return i386_pushes_from_got(code - 6) ? 8 : 0;
    if (i386_pushes_from_got(code))
        return i386_jumps_through_got(code + 6) ? 4 : -1;
    if (code[0] == jump)
        return code[-5] == push ? 4 : -1;
    return code[0] == push && code[5] == jump ? 0 : -1;
}

/* mov $SYS_rt_sigreturn, %eax; int $0x80. The context follows three arguments and a siginfo_t. */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    return code_word(code) == 0xadb8 && code_word(code + 3) == 0x80cd0000 ? 3 * 4 + 128 : -1;
}

#endif
