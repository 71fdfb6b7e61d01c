/* Where POWER keeps its registers in a signal context, and what the stack walk must know of it. */
#ifndef GMON2_REGISTERS_H
#define GMON2_REGISTERS_H

#include "../generic/code.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

static inline uintptr_t arch_signal_pc(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gp_regs[32];
}

static inline uintptr_t arch_signal_sp(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.gp_regs[1];
}

#define ARCH_BACK_CHAIN_TO_RETURN 16
#define ARCH_FOLLOWED_REGISTERS ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, 0, 31

enum {
    ARCH_REGISTER_COUNT = 34,
    ARCH_SP_REGISTER = 1,
    ARCH_PC_REGISTER = 32,
    ARCH_RETURN_REGISTER = 33,
    ARCH_CALL_PUSHES = 0,
    ARCH_LONGEST_CALL = 4,
    ARCH_CODE_BEFORE = 8,
    ARCH_CODE_AFTER = 12,
};

/* The link register is number 65. The kernel's signal trampoline gives the PC as 67. */
#define arch_register_index arch_register_index
static inline unsigned arch_register_index(uint64_t number)
{
    return number < 32    ? number
           : number == 65 ? ARCH_RETURN_REGISTER
           : number == 67 ? ARCH_PC_REGISTER
                          : ARCH_REGISTER_COUNT;
}

static inline size_t arch_context_offset(unsigned number)
{
    const unsigned link_slot = 36;
    return offsetof(ucontext_t, uc_mcontext.gp_regs) +
           (number == ARCH_RETURN_REGISTER ? link_slot : number) * sizeof(uint64_t);
}

static inline uint32_t ppc64_word(const uint8_t *code)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? code_word_big_endian(code) : code_word(code);
}

/* bl, bctrl or blrl */
static inline bool ppc64_is_call(uint32_t word)
{
    return (word & 0xfc000001) == 0x48000001 || (word & 0xfc0003ff) == 0x4c000021;
}

static inline bool arch_follows_call(const uint8_t *code, unsigned mode)
{
    (void)mode;
    return ppc64_is_call(ppc64_word(code - 4));
}

/* li r0, SYS_rt_sigreturn; sc. Linux first releases the frame below the context, and qemu does not.
 */
static inline int arch_sigreturn_context(const uint8_t *code)
{
    const uint32_t release_128 = 0x38210080, load_number = 0x380000ac, system_call = 0x44000002;
    for (const uint8_t *load = code - 4; load <= code + 4; load += 4) {
        if (ppc64_word(load) != load_number || ppc64_word(load + 4) != system_call)
            continue;
        if (ppc64_word(load - 4) == release_128)
            return load > code ? 128 : 0;
        return load > code ? -1 : 144;
    }
    return -1;
}

#endif
