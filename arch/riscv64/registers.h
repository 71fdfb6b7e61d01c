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

#define ARCH_HAS_STACK_WALK 1
#define ARCH_HAS_EH_FRAME_BY_DEFAULT 0

struct frame;
struct checked_memory;
struct frame_rules;

#define arch_rules_from_code arch_rules_from_code
bool arch_rules_from_code(const struct frame *frame, struct checked_memory *memory,
                          struct frame_rules *rules);

enum {
    ARCH_REGISTER_COUNT = 32,
    ARCH_SP_REGISTER = 2,
    ARCH_PC_REGISTER = 0, /* in place of the zero register, as in a signal context */
    ARCH_RETURN_REGISTER = 1,
    ARCH_CALL_PUSHES = 0,
    ARCH_CODE_BEFORE = 8,
    ARCH_CODE_AFTER = 12,
};

static inline size_t arch_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.__gregs) + number * sizeof(uint64_t);
}

static inline __attribute__((always_inline)) uint64_t arch_capture_registers(uintptr_t *values)
{
    __asm__ volatile(".irp n, 1, 2, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27\n\t"
                     "sd x\\n, \\n * 8(%0)\n\t"
                     ".endr\n\t"
                     "auipc t0, 0\n\t"
                     "sd t0, 0(%0)"
                     :
                     : "r"(values)
                     : "t0", "memory");
    return 7 | 3 << 8 | 0x3ff << 18;
}

static inline uintptr_t arch_strip_return_address(uintptr_t address)
{
    return address;
}

/* auipc t3; ld t3, n(t3); jalr t1, t3 */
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
