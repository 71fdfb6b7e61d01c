/* Read backwards, half of a long instruction cannot be told from a compressed one. A frame is
 * believed only if two instructions agree on its slot, so a stray match does no harm. */
#include "../generic/code.h"
#include "../generic/conventions.h"
#include "instruction.h"

#include <stdbool.h>

/* The low 12 bits of the instruction. */
enum { AUIPC_RA = 0x097, JAL_RA = 0x0ef, JAL_T0 = 0x2ef, JALR_T0 = 0x2e7 };

struct prologue_step arch_decode_prologue(uintptr_t address)
{
    const uint8_t *code = (const uint8_t *)address;
    /* The upper half of a call is part of an address, so it can be anything. */
    uint32_t before = code_word(code - 2) & 0xfff;
    if (before == AUIPC_RA || before == JAL_RA || before == JAL_T0 || before == JALR_T0)
        return (struct prologue_step){.kind = STEP_OTHER};

    struct instruction is = instruction_decode(code_word(code));
    if (is.operation == STORE && is.source == SP && is.other == RA)
        return (struct prologue_step){STEP_SAVES_RETURN_ADDRESS, is.constant};
    if (is.operation == ADD_CONSTANT && is.source == RA && !is.constant)
        return (struct prologue_step){.kind = STEP_COPIES_RETURN_ADDRESS};
    if (is.operation == ADD_CONSTANT && is.source == SP && is.target == S0 && is.constant % 16 == 0)
        return (struct prologue_step){STEP_SETS_FRAME_POINTER, is.constant - 8};
    bool returns = is.operation == JUMP_REGISTER && is.source == RA && is.target == ZERO;
    /* -msave-restore begins a function with a call that links through t0. */
    bool begins = (is.operation == JUMP || is.operation == JUMP_REGISTER) && is.target == T0;
    return (struct prologue_step){.kind = returns || begins ? STEP_ENDS_SEARCH : STEP_OTHER};
}
