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

#define ARCH_HAS_STACK_WALK 1

enum {
    ARCH_REGISTER_COUNT = 33,
    ARCH_SP_REGISTER = 31,
    ARCH_PC_REGISTER = 32,
    ARCH_RETURN_REGISTER = 30,
    ARCH_CALL_PUSHES = 0,
    ARCH_CODE_BEFORE = 20,
    ARCH_CODE_AFTER = 16,
};

/* The SP and the PC follow x30. */
static inline size_t arch_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uint64_t);
}

static inline __attribute__((always_inline)) uint64_t arch_capture_registers(uintptr_t *values)
{
    __asm__ volatile(".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n\t"
                     "str x\\n, [%0, \\n * 8]\n\t"
                     ".endr\n\t"
                     "mov x16, sp\n\t"
                     "adr x17, .\n\t"
                     "stp x16, x17, [%0, 31 * 8]"
                     :
                     : "r"(values)
                     : "x16", "x17", "memory");
    return UINT64_C(0x3fff) << 19;
}

static inline uintptr_t arch_strip_return_address(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors skip */
    return link;
}

/* adrp x16; ldr x17, [x16, n] */
static inline bool aarch64_loads_plt_slot(const uint8_t *code)
{
    return (code_word(code) & 0x9f00001f) == 0x90000010 &&
           (code_word(code + 4) & 0xffc003ff) == 0xf9400211;
}

/* An entry is that load, an add, perhaps an autia1716, and br x17. For lazy binding the first entry
 * begins with a push, and under BTI any may begin with a landing pad. */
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
