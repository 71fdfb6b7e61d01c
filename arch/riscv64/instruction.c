#include "instruction.h"

#include "../generic/code.h"

/* Moves `width` bits of the instruction from one position to another. */
#define BITS(from, width, to) ((int32_t)(code_field(bits, from, width) << (to)))
#define SIGN(from, to) (-BITS(from, 1, to))

static struct instruction decode_long(uint32_t bits)
{
    uint8_t target = BITS(7, 5, 0), source = BITS(15, 5, 0), other = BITS(20, 5, 0);
    unsigned variant = BITS(12, 3, 0);
    int32_t constant = BITS(20, 11, 0) + SIGN(31, 11);
    switch (bits & 0x7f) {
    case 0x13:
        return (struct instruction){variant ? OTHER : ADD_CONSTANT, target, source, 0, constant};
    case 0x37:
        return (struct instruction){ADD_CONSTANT, target, ZERO, 0, (int32_t)(bits & ~0xfffU)};
    case 0x33:
        return (struct instruction){variant || bits >> 25 ? OTHER : ADD, target, source, other, 0};
    case 0x03:
        return (struct instruction){variant == 3 ? LOAD : OTHER, target, source, 0, constant};
    case 0x23:
        constant = (constant & ~31) + target;
        return (struct instruction){variant == 3 ? STORE : OTHER, ZERO, source, other, constant};
    case 0x63:
        constant = BITS(8, 4, 1) + BITS(25, 6, 5) + BITS(7, 1, 11) + SIGN(31, 12);
        return (struct instruction){BRANCH, .constant = constant};
    case 0x6f:
        constant = BITS(21, 10, 1) + BITS(20, 1, 11) + BITS(12, 8, 12) + SIGN(31, 20);
        return (struct instruction){JUMP, target, .constant = constant};
    case 0x67:
        return (struct instruction){JUMP_REGISTER, target, source, 0, constant};
    default:
        return (struct instruction){.operation = bits == 0x00100073 ? TRAP : OTHER};
    }
}

/* c.mv, c.add, c.jr, c.jalr and c.ebreak share one opcode. */
static struct instruction decode_move_or_jump(uint8_t first, uint8_t second, unsigned variant)
{
    if (second && variant)
        return (struct instruction){ADD, first, first, second, 0};
    if (second)
        return (struct instruction){ADD_CONSTANT, first, second, 0, 0};
    return (struct instruction){first ? JUMP_REGISTER : TRAP, variant ? RA : ZERO, first, 0, 0};
}

static struct instruction decode_compressed(uint32_t bits)
{
    uint8_t first = BITS(7, 5, 0), second = BITS(2, 5, 0);
    int32_t constant = second + SIGN(12, 5);
    /* In octal: the quadrant, then the function. */
    switch (BITS(0, 2, 3) + BITS(13, 3, 0)) {
    case 000:
        constant = BITS(6, 1, 2) + BITS(5, 1, 3) + BITS(11, 2, 4) + BITS(7, 4, 6);
        return (struct instruction){bits ? ADD_CONSTANT : TRAP, S0 + second % 8, SP, 0, constant};
    case 010:
        return (struct instruction){ADD_CONSTANT, first, first, 0, constant};
    case 013:
        if (first != SP)
            return (struct instruction){ADD_CONSTANT, first, ZERO, 0, constant * 4096};
        constant = BITS(6, 1, 4) + BITS(2, 1, 5) + BITS(5, 1, 6) + BITS(3, 2, 7) + SIGN(12, 9);
        return (struct instruction){ADD_CONSTANT, SP, SP, 0, constant};
    case 015:
        constant = BITS(3, 3, 1) + BITS(11, 1, 4) + BITS(2, 1, 5) + BITS(7, 1, 6) + BITS(6, 1, 7) +
                   BITS(9, 2, 8) + BITS(8, 1, 10) + SIGN(12, 11);
        return (struct instruction){JUMP, ZERO, .constant = constant};
    case 016:
    case 017:
        constant = BITS(3, 2, 1) + BITS(10, 2, 3) + BITS(2, 1, 5) + BITS(5, 2, 6) + SIGN(12, 8);
        return (struct instruction){BRANCH, .constant = constant};
    case 023:
        constant = BITS(5, 2, 3) + BITS(12, 1, 5) + BITS(2, 3, 6);
        return (struct instruction){LOAD, first, SP, 0, constant};
    case 024:
        return decode_move_or_jump(first, second, BITS(12, 1, 0));
    case 027:
        return (struct instruction){STORE, ZERO, SP, second, BITS(10, 3, 3) + BITS(7, 3, 6)};
    default:
        return (struct instruction){.operation = OTHER};
    }
}

struct instruction instruction_decode(uint32_t bits)
{
    return instruction_length(bits) == 4 ? decode_long(bits) : decode_compressed(bits & 0xffff);
}
