/* Where 32-bit ARM keeps its registers in a signal context, and what the stack walk must know of
 * it. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/code.h"

#include <stdbool.h>
#include <stddef.h>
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

/* ARM and Thumb code, gcc and clang all point their frame pointers to different places, so the walk
 * has no ARCH_FP_REGISTER to go by. */
#define ARCH_READS_EH_FRAME 0
#define ARCH_HAS_EH_FRAME_BY_DEFAULT 0
#define ARCH_RETURN_ENDS_FRAME 1
#define ARCH_FOLLOWED_REGISTERS ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, 7, 11
#define ARCH_MODE_BIT 1
#define ARCH_MODE_FLAG 0x20
#define ARCH_STATUS_REGISTER 16
#define arch_infer_rules arm_rules

enum {
    ARCH_REGISTER_COUNT = 17,
    ARCH_SP_REGISTER = 13,
    ARCH_RETURN_REGISTER = 14,
    ARCH_PC_REGISTER = 15,
    ARCH_CALL_PUSHES = 0,
    ARCH_LONGEST_CALL = 4,
    ARCH_CODE_BEFORE = 4,
    ARCH_CODE_AFTER = 8,
};

static inline size_t arch_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.arm_r0) + number * sizeof(uint32_t);
}

/* bl or blx. A Thumb instruction of four bytes has its first half in the word's low bits. */
static inline bool arm_ends_in_call(uint32_t word, bool is_thumb)
{
    if (is_thumb)
        return (word & 0xc000f800) == 0xc000f000 || (word >> 16 & 0xff87) == 0x4780;
    return (word & 0x0f000000) == 0x0b000000 || word >> 25 == 0x7d ||
           (word & 0x0ffffff0) == 0x012fff30;
}

static inline bool arch_follows_call(const uint8_t *code, unsigned mode)
{
    return arm_ends_in_call(code_word(code - 4), mode);
}

/* mov r7, number; svc: as ARM code, and as Thumb code with a wide or a narrow mov. */
static inline bool arm_makes_system_call(const uint8_t *code, uint32_t number)
{
    uint32_t first = code_word(code), second = code_word(code + 4);
    return (first == (0xe3a07000 | number) && second >> 24 == 0xef) ||
           (first == (0x0700f04f | number << 16) && (second & 0xffff) == 0xdf00) ||
           first == (0xdf002700 | number);
}

/* The context of SYS_rt_sigreturn follows a siginfo_t. That of SYS_sigreturn comes first. */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    if (arm_makes_system_call(code, 173) || arm_makes_system_call(code - 4, 173))
        return 128;
    return arm_makes_system_call(code, 119) || arm_makes_system_call(code - 4, 119) ? 0 : -1;
}

/* SYS_exit, with which clone ends a thread. */
#define arch_is_fiber_end(code) arm_makes_system_call(code, 1)

#endif
