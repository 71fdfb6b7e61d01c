/* Where SPARC keeps its registers in a signal context, and what the stack walk must know of it. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/code.h"
#include "signal_frame.h"

#include <stdbool.h>
#include <stddef.h>

enum { SPARC_STACK_BIAS = 2047, SPARC_SMALLEST_FRAME = 192, SPARC_SLOT_OF_I6 = 14 * 8 };

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const struct sparc_signal_frame *)context)->pc;
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const struct sparc_signal_frame *)context)->outs[6] + SPARC_STACK_BIAS;
}

/* The register windows hold all that a walk needs. Its SP is %sp as it stands, without the bias. */
#define ARCH_READS_EH_FRAME 0
#define ARCH_FOLLOWED_REGISTERS ARCH_SP_REGISTER, ARCH_RETURN_REGISTER
#define arch_infer_rules window_rules

enum {
    ARCH_REGISTER_COUNT = 5,
    ARCH_SP_REGISTER = 0,
    ARCH_RETURN_REGISTER = 1,
    SPARC_I6 = 2,
    SPARC_I7 = 3,
    ARCH_PC_REGISTER = 4,
    ARCH_CALL_PUSHES = 0,
    ARCH_LONGEST_CALL = 4,
    ARCH_CODE_BEFORE = 4,
    ARCH_CODE_AFTER = 12,
};

/* The context follows a frame with a copy of the interrupted window. */
static inline ptrdiff_t arch_context_offset(unsigned number)
{
    if (number == ARCH_PC_REGISTER)
        return offsetof(struct sparc_signal_frame, pc);
    if (number >= SPARC_I6)
        return SPARC_SLOT_OF_I6 + 8 * (int)(number - SPARC_I6) - SPARC_SMALLEST_FRAME;
    return offsetof(struct sparc_signal_frame, outs[6]) + number * sizeof(uint64_t);
}

/* Linux has written the other windows to the stack before a handler runs, but qemu has not. */
#define arch_before_walk() __asm__ volatile("flushw" ::: "memory")

/* %o7 holds the address of the call itself. */
#define arch_return_address(address) ((address) + 4)

/* call, or jmpl into %o7 */
static inline bool sparc_is_call(uint32_t word)
{
    return word >> 30 == 1 || (word & 0xfff80000) == 0x9fc00000;
}

static inline bool arch_follows_call(const uint8_t *code, unsigned mode)
{
    (void)mode;
    return sparc_is_call(code_word_big_endian(code - 4));
}

/* mov SYS_rt_sigreturn, %g1; ta 0x6d. */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    for (const uint8_t *move = code - 4; move <= code + 4; move += 4)
        if (code_word_big_endian(move) == 0x82102065 &&
            code_word_big_endian(move + 4) == 0x91d0206d)
            return SPARC_STACK_BIAS + SPARC_SMALLEST_FRAME;
    return -1;
}

#endif
