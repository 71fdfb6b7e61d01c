/* Follows ARM and Thumb-2 code. Apart from a branch, a conditional instruction is taken to run: a
 * conditional return leaves the same frame as any other. */
#include "follow.h"

#include "unwind/path.h"

enum { IP = 12, SP = ARCH_SP_REGISTER, LR = ARCH_RETURN_REGISTER, PC = ARCH_PC_REGISTER };
enum { PUSH = 0x092d0000, POP = 0x08bd0000 }; /* as stmdb and ldmia */

/* A load or store of one register, or of a pair. */
struct transfer {
    unsigned first, second, base;
    int32_t offset;
    bool is_load, adds_first, writes_back;
};

static bool bit(uint32_t word, unsigned number)
{
    return word >> number & 1;
}

static int32_t with_sign(uint32_t amount, bool is_added)
{
    return (int32_t)(is_added ? amount : 0 - amount);
}

static uint32_t rotated_right(uint32_t value, unsigned count)
{
    return value >> count | value << (-count & 31);
}

unsigned hook_call_size(struct checked_memory *memory, uintptr_t address, bool is_thumb)
{
    unsigned push_size = is_thumb ? 2 : 4;
    uint32_t push = checked_or_zero(memory, address, push_size);
    bool pushes_lr = is_thumb ? push == 0xb500 : push == 0xe52de004 || push == 0xe92d4000;
    return pushes_lr && arm_ends_in_call(checked_or_zero(memory, address + push_size, 4), is_thumb)
               ? push_size + 4
               : 0;
}

static void move_word(struct path *path, bool is_load, unsigned number, struct value address)
{
    if (is_load)
        path_load(path, number == PC ? LR : number, address);
    else
        path_store(path, number, address);
}

static struct flow follow_transfer(struct path *path, struct transfer is)
{
    if (is.is_load && is.first == PC && is.base == IP) /* the end of a PLT entry */
        return FLOW(EXIT);
    int32_t offset = is.adds_first ? is.offset : 0;
    struct value low = path_sum(path, is.base, offset), high = path_sum(path, is.base, offset + 4);
    if (is.writes_back)
        path_add(path, is.base, is.base, is.offset);
    move_word(path, is.is_load, is.first, low);
    move_word(path, is.is_load, is.second, high);
    return is.is_load && is.first == PC ? FLOW(EXIT) : FLOW(NEXT);
}

/* ldm and stm, whose fields are alike in both instruction sets. */
static struct flow follow_list(struct path *path, uint32_t word)
{
    const struct path before = *path;
    unsigned base = code_field(word, 16, 4);
    bool is_load = bit(word, 20), goes_up = bit(word, 23);
    int32_t size = 0;
    for (unsigned number = 0; number <= PC; number++)
        size += 4 * bit(word, number);
    int32_t offset = (goes_up ? 0 : -size) + (bit(word, 24) == goes_up ? 4 : 0);
    if (bit(word, 21))
        path_add(path, base, base, with_sign(size, goes_up));
    for (unsigned left = word & 0xffff; left; left &= left - 1, offset += 4)
        move_word(path, is_load, __builtin_ctz(left), path_sum(&before, base, offset));
    return is_load && bit(word, PC) ? FLOW(EXIT) : FLOW(NEXT);
}

/* So are those of vpush and vpop. */
static void follow_float_list(struct path *path, uint32_t word)
{
    if ((word & 0x0e2f0e00) == 0x0c2d0a00)
        path_add(path, SP, SP, with_sign(4 * code_field(word, 0, 8), bit(word, 23)));
}

/* Other registers may lead into a switch. */
static struct flow jump_to_register(struct path *path, unsigned number)
{
    if (number == PC) { /* Thumb's way into ARM code */
        path->mode = 0;
        return FLOW_TO(JUMP, path->pc + 2);
    }
    return number == LR || number == IP || path_has_loaded_return(path) ? FLOW(EXIT)
                                                                        : FLOW(DEAD_END);
}

static struct flow follow_move(struct path *path, unsigned target, unsigned source)
{
    if (target == PC)
        return jump_to_register(path, source);
    path_add(path, target, source, 0);
    return FLOW(NEXT);
}

static struct flow follow_arm_arithmetic(struct path *path, uint32_t word)
{
    enum { SUB = 2, ADD = 4, FIRST_TEST = 8, LAST_TEST = 11 };
    unsigned operation = code_field(word, 21, 4), target = code_field(word, 12, 4);
    uint32_t constant = rotated_right(code_field(word, 0, 8), 2 * code_field(word, 8, 4));
    bool is_other_kind = !bit(word, 25) && bit(word, 7) && bit(word, 4);
    if (is_other_kind || (operation >= FIRST_TEST && operation <= LAST_TEST))
        return FLOW(NEXT);
    if ((word & 0x0fef0ff0) == 0x01a00000)
        return follow_move(path, target, code_field(word, 0, 4));
    if (bit(word, 25) && (operation == ADD || operation == SUB))
        path_add(path, target, code_field(word, 16, 4), with_sign(constant, operation == ADD));
    else
        path_set(path, target, UNKNOWN_VALUE);
    /* A switch that is conditional has its default next. */
    return target == PC && word >> 28 == 14 ? FLOW(DEAD_END) : FLOW(NEXT);
}

/* ldr and str with a constant offset, or ldrd and strd. */
static struct flow follow_arm_transfer(struct path *path, uint32_t word, bool is_pair)
{
    unsigned first = code_field(word, 12, 4);
    uint32_t amount = is_pair ? code_field(word, 8, 4) << 4 | (word & 15) : word & 0xfff;
    return follow_transfer(path, (struct transfer){first, is_pair ? first + 1 : NO_REGISTER,
                                                   code_field(word, 16, 4),
                                                   with_sign(amount, bit(word, 23)),
                                                   is_pair ? !bit(word, 5) : bit(word, 20),
                                                   bit(word, 24), !bit(word, 24) || bit(word, 21)});
}

static struct flow follow_arm(struct path *path, uint32_t word)
{
    uintptr_t destination = path->pc + 4 + code_signed(word, 24) * 4;
    if (arm_ends_in_call(word, false))
        return FLOW(CALL);
    if (word >> 28 == 15) /* vector instructions and hints */
        return FLOW(NEXT);
    if (!word || (word & 0xfff000f0) == 0xe7f000f0 || (word & 0xfe50f010) == 0xe610f000)
        return FLOW(DEAD_END); /* data, udf, or a load of the PC from a table */
    if ((word & 0x0f000000) == 0x0a000000)
        return word >> 28 == 14 ? FLOW_TO(JUMP, destination) : FLOW_TO(BRANCH, destination);
    if ((word & 0x0ffffff0) == 0x012fff10)
        return jump_to_register(path, word & 15);
    if ((word & 0x0e000000) == 0x08000000)
        return follow_list(path, word);
    if ((word & 0x0e400000) == 0x04000000 || (word & 0x0e5000d0) == 0x004000d0)
        return follow_arm_transfer(path, word, !bit(word, 26));
    if ((word & 0x0c000000) == 0)
        return follow_arm_arithmetic(path, word);
    follow_float_list(path, word);
    return FLOW(NEXT);
}

static struct flow follow_narrow(struct path *path, uint32_t half)
{
    unsigned low = code_field(half, 8, 3), byte = half & 0xff, source = code_field(half, 3, 4);
    unsigned target = bit(half, 7) << 3 | (half & 7);
    uintptr_t ahead = path->pc + 2;
    switch (half >> 8) {
    case 0x30 ... 0x3f: /* adds and subs */
        path_add(path, low, low, with_sign(byte, !bit(half, 11)));
        return FLOW(NEXT);
    case 0x44: /* add, of a register */
        path_set(path, target, UNKNOWN_VALUE);
        return target == PC ? FLOW(DEAD_END) : FLOW(NEXT);
    case 0x46:
        return follow_move(path, target, source);
    case 0x47:
        return bit(half, 7) ? FLOW(CALL) : jump_to_register(path, source);
    case 0x90 ... 0x9f:
        move_word(path, bit(half, 11), low, path_sum(path, SP, (int32_t)byte * 4));
        return FLOW(NEXT);
    case 0xa8 ... 0xaf:
        path_add(path, low, SP, (int32_t)byte * 4);
        return FLOW(NEXT);
    case 0xb0:
        path_add(path, SP, SP, with_sign(4 * (half & 0x7f), !bit(half, 7)));
        return FLOW(NEXT);
    case 0xb1: /* cbz and cbnz */
    case 0xb3:
    case 0xb9:
    case 0xbb:
        return FLOW_TO(BRANCH, ahead + (bit(half, 9) << 6 | code_field(half, 3, 5) << 1));
    case 0xb4 ... 0xb5:
        return follow_list(path, PUSH | bit(half, 8) << LR | byte);
    case 0xbc ... 0xbd:
        return follow_list(path, POP | bit(half, 8) << PC | byte);
    case 0xd0 ... 0xdd:
        return FLOW_TO(BRANCH, ahead + code_signed(half, 8) * 2);
    case 0xe0 ... 0xe7:
        return FLOW_TO(JUMP, ahead + code_signed(half, 11) * 2);
    default:
        return !half || half >> 8 == 0xde ? FLOW(DEAD_END) : FLOW(NEXT); /* data, or udf */
    }
}

static struct flow follow_wide_branch(const struct path *path, uint32_t word)
{
    uint32_t sign = bit(word, 26), low = code_field(word, 0, 11);
    if (bit(word, 14))
        return FLOW(CALL);
    if (bit(word, 12)) {
        uint32_t high = sign << 2 | (bit(word, 13) == sign) << 1 | (bit(word, 11) == sign);
        uint32_t halves = high << 21 | code_field(word, 16, 10) << 11 | low;
        return FLOW_TO(JUMP, path->pc + code_signed(halves, 24) * 2);
    }
    if (code_field(word, 23, 3) == 7) /* no condition: a hint, or udf */
        return word >> 20 == 0xf7f ? FLOW(DEAD_END) : FLOW(NEXT);
    uint32_t high = sign << 2 | bit(word, 11) << 1 | bit(word, 13);
    uint32_t halves = high << 17 | code_field(word, 16, 6) << 11 | low;
    return FLOW_TO(BRANCH, path->pc + code_signed(halves, 20) * 2);
}

static void follow_wide_constant(struct path *path, uint32_t word)
{
    enum { ADD = 0x08, SUB = 0x0d, ADDW = 0x10, SUBW = 0x15 };
    unsigned operation = code_field(word, 21, 5), target = code_field(word, 8, 4);
    uint32_t constant = bit(word, 26) << 11 | code_field(word, 12, 3) << 8 | (word & 0xff);
    bool is_plain = operation == ADDW || operation == SUBW || (constant <= 0xff);
    bool is_rotated = !is_plain && constant >= 0x400; /* the rest are patterns, and no sizes */
    bool adds = operation == ADD || operation == ADDW;
    if (is_rotated)
        constant = rotated_right(0x80 | (constant & 0x7f), constant >> 7);
    if ((adds || operation == SUB || operation == SUBW) && (is_plain || is_rotated))
        path_add(path, target, code_field(word, 16, 4), with_sign(constant, adds));
    else
        path_set(path, target, UNKNOWN_VALUE);
}

/* tbb and tbh. The first case serves as well as any. */
static struct flow follow_table(const struct path *path, struct checked_memory *memory,
                                uint32_t word)
{
    return FLOW_TO(JUMP, path->pc + 2 * checked_or_zero(memory, path->pc, 1 + bit(word, 4)));
}

static struct flow follow_wide(struct path *path, struct checked_memory *memory, uint32_t word)
{
    struct transfer is = {code_field(word, 12, 4),
                          NO_REGISTER,
                          code_field(word, 16, 4),
                          (int32_t)(word & 0xfff),
                          bit(word, 20),
                          true,
                          false};
    if ((word & 0xf8008000) == 0xf0008000)
        return follow_wide_branch(path, word);
    if ((word & 0xffffffe0) == 0xe8dff000)
        return follow_table(path, memory, word);
    if ((word & 0xfe400000) == 0xe8000000)
        return follow_list(path, word);
    if ((word & 0xffe00000) == 0xf8c00000) /* ldr and str */
        return follow_transfer(path, is);
    if ((word & 0xffe00800) == 0xf8400800) {
        is.offset = with_sign(word & 0xff, bit(word, 9));
        is.adds_first = bit(word, 10);
        is.writes_back = bit(word, 8);
        return follow_transfer(path, is);
    }
    if ((word & 0xfe400000) == 0xe8400000 && (bit(word, 24) || bit(word, 21))) { /* ldrd, strd */
        is.second = code_field(word, 8, 4);
        is.offset = with_sign(4 * (word & 0xff), bit(word, 23));
        is.adds_first = bit(word, 24);
        is.writes_back = bit(word, 21);
        return follow_transfer(path, is);
    }
    if ((word & 0xf8008000) == 0xf0000000)
        follow_wide_constant(path, word);
    else if ((word & 0xffeff0f0) == 0xea4f0000) /* mov */
        path_add(path, code_field(word, 8, 4), word & 15, 0);
    else if ((word & 0xfe000000) == 0xea000000) /* other arithmetic on registers */
        path_set(path, code_field(word, 8, 4), UNKNOWN_VALUE);
    else if (word >> 28 == 14)
        follow_float_list(path, word);
    return (word & 0xfff0f000) == 0xf850f000 ? FLOW(DEAD_END) : FLOW(NEXT); /* ldr pc */
}

struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory)
{
    uintptr_t pc = path->pc;
    unsigned skipped = hook_call_size(memory, pc, path->mode);
    uint32_t first = checked_or_zero(memory, pc, 2);
    bool is_narrow = path->mode && first < 0xe800;
    path->pc += skipped ? skipped : is_narrow ? 2 : 4;
    if (skipped)
        return FLOW(NEXT);
    if (is_narrow)
        return follow_narrow(path, first);
    uint32_t second = checked_or_zero(memory, pc + 2, 2);
    return path->mode ? follow_wide(path, memory, first << 16 | second)
                      : follow_arm(path, second << 16 | first);
}
