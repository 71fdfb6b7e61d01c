#include "plan/spare.h"

#include "plan/instructions.h"

/* Sets of registers have a bit for each number. */
enum { RAX_RCX_RDX_RSI_RDI = 0xc7, MOST_INSTRUCTIONS = 96 };

struct search {
    const struct survey *survey;
    const struct routine *routine;
    unsigned instructions_left;
};

static unsigned bit_of(ZydisRegister part)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? 1U << ZydisRegisterGetId(whole)
                                                                : 0;
}

static unsigned mentioned(const ZydisDecodedOperand *operands, size_t count)
{
    unsigned set = 0;
    for (size_t i = 0; i < count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            set |= bit_of(operands[i].reg.value);
        else if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            set |= bit_of(operands[i].mem.base) | bit_of(operands[i].mem.index);
    }
    return set;
}

static unsigned overwritten(const struct instruction *next, const ZydisDecodedOperand *operands)
{
    enum { LEAST_BITS = 32 }; /* a narrower write keeps the rest */
    if (!next->decoded.operand_count || operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER ||
        operands[0].size < LEAST_BITS)
        return 0;
    unsigned target = bit_of(operands[0].reg.value);
    switch (next->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_LEA:
        return target & ~mentioned(operands + 1, 1);
    case ZYDIS_MNEMONIC_XOR:
        return operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER ? target & mentioned(operands + 1, 1)
                                                               : 0;
    default:
        return 0;
    }
}

/* Beyond it, any register may be read. */
static bool leaves_sight(const struct instruction *next)
{
    ZydisInstructionCategory category = next->decoded.meta.category;
    if (is_direct_branch(next))
        return is_call(next) || next->decoded.mnemonic == ZYDIS_MNEMONIC_XBEGIN;
    return is_call(next) || never_goes_on(next) || category == ZYDIS_CATEGORY_SYSCALL ||
           category == ZYDIS_CATEGORY_INTERRUPT || category == ZYDIS_CATEGORY_SYSTEM ||
           next->decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}

/* Which of the `open` registers are overwritten first, on all paths from an address. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_INSTRUCTIONS
static unsigned spare_from(struct search *search, uint64_t address, unsigned open)
{
    if (!routine_holds(search->routine, address))
        return 0;
    struct code_walk walk = walk_from(search->survey, address, search->routine->end);
    struct instruction next;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    unsigned spare = 0;
    while (open && search->instructions_left && walk_next(&walk, &next) && !leaves_sight(&next)) {
        search->instructions_left--;
        if (is_filler(&next))
            continue;
        ZydisDecoderDecodeOperands(walk.decoder, &next.context, &next.decoded, operands,
                                   next.decoded.operand_count);
        spare |= open & overwritten(&next, operands);
        open &= ~mentioned(operands, next.decoded.operand_count);
        if (is_direct_branch(&next))
            open = spare_from(search, branch_target(&next), open);
        if (is_jump(&next))
            return spare | open;
    }
    return spare;
}

uint8_t spare_register(const struct survey *survey, const struct routine *routine)
{
    struct search search = {survey, routine, MOST_INSTRUCTIONS};
    unsigned spare = spare_from(&search, routine->start, RAX_RCX_RDX_RSI_RDI);
    return spare ? (uint8_t)g_bit_nth_lsf(spare, -1) : NO_SPARE;
}
