/* All that the stack walk knows about x86-64. Registers go by their DWARF numbers. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/x86_calls.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
}

/* lib/unwind/port.h explains the macros, and has defaults for them. */
#define ARCH_FP_REGISTER 6
#define ARCH_RETURN_ENDS_FRAME 1
#define ARCH_FOLLOWED_REGISTERS ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, ARCH_FP_REGISTER

enum {
    ARCH_REGISTER_COUNT = 17, /* under 64; rules for higher numbers are ignored */
    ARCH_SP_REGISTER = 7,
    ARCH_PC_REGISTER = 16,     /* any spare number, where DWARF has none for the PC */
    ARCH_RETURN_REGISTER = 16, /* the link register, where there is one */
    ARCH_CALL_PUSHES = 8,      /* bytes; 0 with a link register */
    ARCH_CODE_BEFORE = 6,      /* how far the functions below look around `code` */
    ARCH_CODE_AFTER = 12,
};

/* Where a signal context keeps a register, in bytes from its start. */
static inline size_t arch_context_offset(unsigned number)
{
    static const uint8_t slots[ARCH_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    return offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

static inline bool x86_code_is(const uint8_t *code, const char *bytes)
{
    for (; *bytes; bytes++, code++)
        if (*code != (uint8_t)*bytes)
            return false;
    return true;
}

#define X86_ENDBR "\xf3\x0f\x1e\xfa"
#define X86_BND "\xf2"
#define X86_JUMP "\xe9"
#define X86_JUMP_THROUGH_GOT "\xff\x25"
#define X86_PUSH_FROM_GOT "\xff\x35"
#define X86_PUSH_INDEX "\x68"
#define X86_INDEX_TO_R11 "\x41\xbb"
#define X86_PUSH_R11 "\x41\x53"
#define X86_SIGRETURN_TO_RAX "\x48\xc7\xc0\x0f"
#define X86_SYSCALL "\x0f\x05"
#define X86_TEST_RAX_JUMP_IF_LESS "\x48\x85\xc0\x7c"
#define X86_RETURN_UNLESS_ZERO "\x74\x01\xc3"
#define X86_EXIT_WITH_RESULT "\x89\xc7\x31\xc0\xb0\x3c"
#define X86_RBX_TO_RSP_TOP_TO_RDI "\x48\x89\xdc\x48\x8b\x3c\x24"

static inline const uint8_t *x86_skip_bnd(const uint8_t *code)
{
    return code + x86_code_is(code, X86_BND);
}

/* If `code` is an instruction of a PLT, the bytes that the PLT has pushed before it; else -1.
 * Lazy binding pushes the symbol's index (mold by way of r11), and then the module. */
#define arch_plt_pushed arch_plt_pushed
static inline int arch_plt_pushed(const uint8_t *code)
{
    if (x86_code_is(code, X86_ENDBR))
        code += 4;
    if (x86_code_is(x86_skip_bnd(code), X86_JUMP_THROUGH_GOT))
        return x86_code_is(code - 6, X86_PUSH_FROM_GOT) ? 16 : 0;
    if (x86_code_is(x86_skip_bnd(code), X86_JUMP))
        return x86_code_is(code - 5, X86_PUSH_INDEX) ? 8 : -1;
    if (x86_code_is(code, X86_PUSH_FROM_GOT))
        return x86_code_is(x86_skip_bnd(code + 6), "\xff") ? 8 : -1;
    if (x86_code_is(code, X86_PUSH_INDEX))
        return x86_code_is(x86_skip_bnd(code + 5), X86_JUMP) ? 0 : -1;
    if (x86_code_is(code, X86_INDEX_TO_R11))
        return x86_code_is(code + 6, X86_JUMP_THROUGH_GOT) ? 0 : -1;
    return x86_code_is(code, X86_PUSH_R11 X86_PUSH_FROM_GOT) ? 0 : -1;
}

/* If `code` is where a signal handler returns to, the bytes from the SP to the context; else -1. */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    return x86_code_is(code, X86_SIGRETURN_TO_RAX) && x86_code_is(code + 7, X86_SYSCALL) ? 0 : -1;
}

/* Whether `code` follows the system call of clone, where the kernel's time for it is sampled. */
#define arch_is_after_clone arch_is_after_clone
static inline bool arch_is_after_clone(const uint8_t *code)
{
    return x86_code_is(code - 2, X86_SYSCALL X86_TEST_RAX_JUMP_IF_LESS) &&
           x86_code_is(code + 5, X86_RETURN_UNLESS_ZERO);
}

/* Whether `code` is where a function given to makecontext, or to musl's clone, returns to. */
#define arch_is_fiber_end arch_is_fiber_end
static inline bool arch_is_fiber_end(const uint8_t *code)
{
    return x86_code_is(code + (x86_code_is(code, X86_ENDBR) ? 4 : 0), X86_RBX_TO_RSP_TOP_TO_RDI) ||
           x86_code_is(code, X86_EXIT_WITH_RESULT X86_SYSCALL);
}

#endif
