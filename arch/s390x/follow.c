/* Follows s390x code. */
#include "unwind/path.h"

enum { SP = ARCH_SP_REGISTER, ALWAYS = 15, SLOT_OF_SP = 8 * SP };

/* Its fields are counted in bits from the left, as in the manual. */
struct instruction {
    uintptr_t address;
    uint64_t bits;
};

static uint32_t field(struct instruction is, unsigned first, unsigned width)
{
    return is.bits << first >> (64 - width);
}

static int32_t signed_field(struct instruction is, unsigned first, unsigned width)
{
    return code_signed(field(is, first, width), width);
}

static struct flow branch(struct instruction is, bool is_certain, unsigned width)
{
    uintptr_t destination = is.address + (intptr_t)signed_field(is, 16, width) * 2;
    return is_certain ? FLOW_TO(JUMP, destination) : FLOW_TO(BRANCH, destination);
}

static int32_t long_displacement(struct instruction is)
{
    return signed_field(is, 32, 8) * 4096 + (int32_t)field(is, 20, 12);
}

/* The operand of lg, stg, la and lay, which is unknown if it has an index. */
static struct value operand(const struct path *path, struct instruction is, int32_t displacement)
{
    return field(is, 12, 4) ? UNKNOWN_VALUE : path_sum(path, field(is, 16, 4), displacement);
}

/* lmg and stmg. A saved SP points to the start of the area that it is saved in. */
static void transfer_several(struct path *path, struct instruction is, bool is_load)
{
    const struct path before = *path;
    unsigned base = field(is, 16, 4);
    int32_t offset = long_displacement(is);
    for (unsigned number = field(is, 8, 4); number <= field(is, 12, 4); number++, offset += 8) {
        if (number != SP)
            (is_load ? path_load : path_store)(path, number, path_sum(&before, base, offset));
        else if (is_load)
            path_set(path, SP, path_sum(&before, base, offset - SLOT_OF_SP));
    }
}

/* The first byte, and the part of the opcode that some instructions have elsewhere. */
static unsigned opcode_of(struct instruction is)
{
    unsigned first = field(is, 0, 8);
    unsigned rest = first == 0xa7 || first == 0xc0 || first == 0xc2   ? field(is, 12, 4)
                    : first == 0xb9 || first == 0xb3                  ? field(is, 8, 8)
                    : first == 0xe3 || first == 0xeb || first == 0xec ? field(is, 40, 8)
                                                                      : 0;
    return first << 8 | rest;
}

/* gcc saves the SP and the frame pointer in f0 and f2. */
static unsigned float_register(unsigned number)
{
    return number == 0 || number == 2 ? 16 + number / 2 : NO_REGISTER;
}

static void follow_data(struct path *path, struct instruction is)
{
    unsigned first = field(is, 8, 4);
    switch (opcode_of(is)) {
    case 0xa70b: /* aghi */
        path_add(path, first, first, signed_field(is, 16, 16));
        break;
    case 0xc208: /* agfi */
        path_add(path, first, first, signed_field(is, 16, 32));
        break;
    case 0x4100: /* la */
        path_set(path, first, operand(path, is, (int32_t)field(is, 20, 12)));
        break;
    case 0xe371: /* lay */
        path_set(path, first, operand(path, is, long_displacement(is)));
        break;
    case 0xe304: /* lg */
        path_load(path, first, operand(path, is, long_displacement(is)));
        break;
    case 0xe324: /* stg */
        path_store(path, first, operand(path, is, long_displacement(is)));
        break;
    case 0xeb04:
    case 0xeb24:
        transfer_several(path, is, opcode_of(is) == 0xeb04);
        break;
    case 0xb904: /* lgr */
        path_add(path, field(is, 24, 4), field(is, 28, 4), 0);
        break;
    case 0xb3c1: /* ldgr */
        path_add(path, float_register(field(is, 24, 4)), field(is, 28, 4), 0);
        break;
    case 0xb3cd: /* lgdr */
        path_add(path, field(is, 24, 4), float_register(field(is, 28, 4)), 0);
        break;
    case 0xb908: /* agr, sgr, ngr */
    case 0xb909:
    case 0xb980:
        path_set(path, field(is, 24, 4), UNKNOWN_VALUE);
        break;
    default:
        break;
    }
}

struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory)
{
    struct instruction is = {path->pc, checked_or_zero(memory, path->pc, 2) << 48};
    for (unsigned half = 1; half <= (field(is, 0, 2) + 1) / 2; half++)
        is.bits |= checked_or_zero(memory, is.address + 2UL * half, 2) << (48 - 16 * half);
    path->pc += 2 + (field(is, 0, 2) + 1) / 2 * 2;

    unsigned first = field(is, 8, 4), second = field(is, 12, 4);
    switch (opcode_of(is)) {
    case 0x0000:
        return FLOW(DEAD_END);
    case 0x0700: /* bcr */
        if (first && second == ARCH_RETURN_REGISTER)
            return FLOW(EXIT);
        return first == ALWAYS && second ? FLOW(SWITCH) : FLOW(NEXT);
    case 0x0d00: /* basr, bras, brasl */
    case 0xa705:
    case 0xc005:
        return first == ARCH_RETURN_REGISTER ? FLOW(CALL) : FLOW(DEAD_END);
    case 0xa704: /* brc, brcl */
        return branch(is, first == ALWAYS, 16);
    case 0xc004:
        return branch(is, first == ALWAYS, 32);
    case 0xa706: /* on a count, or after comparing */
    case 0xa707:
    case 0xec64 ... 0xec65:
    case 0xec76 ... 0xec77:
    case 0xec7c ... 0xec7f:
        return branch(is, false, 16);
    default:
        follow_data(path, is);
        return FLOW(NEXT);
    }
}
