/* All that the stack walk knows about AArch64. x86_64/registers.h explains each item. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/code.h"

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.pc;
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.sp;
}

#define ARCH_FP_REGISTER 29
#define ARCH_FRAME_SIZE_REGISTER 12
#define ARCH_FOLLOWED_REGISTERS                                                                    \
    ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, ARCH_FP_REGISTER, ARCH_FRAME_SIZE_REGISTER
#define ARCH_VECTOR_LENGTH_REGISTER 46

enum {
    ARCH_REGISTER_COUNT = 33,
    ARCH_SP_REGISTER = 31,
    ARCH_PC_REGISTER = 32,
    ARCH_RETURN_REGISTER = 30,
    ARCH_CALL_PUSHES = 0,
    ARCH_LONGEST_CALL = 4,
    ARCH_CODE_BEFORE = 20,
    ARCH_CODE_AFTER = 16,
};

/* The SP and the PC follow x30. */
static inline size_t arch_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uint64_t);
}

#define arch_return_address arch_return_address
static inline uintptr_t arch_return_address(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors skip */
    return link;
}

/* The length of SVE's vectors in units of 8 bytes, or 0. A context ends in a list of records, each
 * of which begins with its kind and its size. */
static inline unsigned arch_vector_length(const void *context)
{
    enum { SVE_KIND = 0x53564501, SMALLEST_RECORD = 16 };
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
    const uint8_t *records = (const uint8_t *)machine->__reserved;
    for (size_t at = 0, size; at <= sizeof machine->__reserved - SMALLEST_RECORD; at += size) {
        if (code_word(records + at) == SVE_KIND)
            return code_field(code_word(records + at + 8), 0, 16) / 8;
        size = code_word(records + at + 4);
        if (size < SMALLEST_RECORD)
            break;
    }
    return 0;
}

/* bl, or blr with or without authentication */
static inline bool aarch64_is_call(uint32_t word)
{
    return word >> 26 == 0x25 || (word & 0xfefff000) == 0xd63f0000;
}

static inline bool arch_follows_call(const uint8_t *code, unsigned mode)
{
    (void)mode;
    return aarch64_is_call(code_word(code - 4));
}

/* adrp x16; ldr x17, [x16, n] */
static inline bool aarch64_loads_plt_slot(const uint8_t *code)
{
    return (code_word(code) & 0x9f00001f) == 0x90000010 &&
           (code_word(code + 4) & 0xffc003ff) == 0xf9400211;
}

/* An entry is that load, an add, perhaps an autia1716, and br x17. For lazy binding the first entry
 * begins with a push, and under BTI any may begin with a landing pad. */
#define arch_plt_pushed arch_plt_pushed
static inline int arch_plt_pushed(const uint8_t *code)
{
    const uint32_t bti_c = 0xd503245f, push_x16_x30 = 0xa9bf7bf0;
    const uint8_t *next = code + (code_word(code) == bti_c ? 4 : 0);
    next += code_word(next) == push_x16_x30 ? 4 : 0;
    if (next != code)
        return aarch64_loads_plt_slot(next) ? 0 : -1;
    for (const uint8_t *load = code; load >= code - 16; load -= 4)
        if (aarch64_loads_plt_slot(load))
            return code_word(load - 4) == push_x16_x30 ? 16 : 0;
    return -1;
}

/* mov x8, SYS_rt_sigreturn; svc 0. The context follows a siginfo_t. */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    return code_word(code) == 0xd2801168 && code_word(code + 4) == 0xd4000001 ? 128 : -1;
}

#endif
