/* Follows i386 and x86-64 code. Of most instructions only the length matters. */
#include "code.h"
#include "unwind/modules.h"
#include "unwind/path.h"

enum { IS_64_BIT = sizeof(uintptr_t) == 8, LONGEST_INSTRUCTION = 15 };
enum { SP = ARCH_SP_REGISTER, FP = ARCH_FP_REGISTER };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

/* What follows each opcode:
 *   .  nothing          m  a ModRM operand      B, Z  that, and then b or z
 *   b  a byte           w  two bytes            z     two or four, by the operand size
 *   v  up to eight      a  an address           g     m, and for `test` b or z
 *   p  it is a prefix   x  it traps, or programs do not use it */
static const char one_byte_forms[] = "mmmmbzxxmmmmbzxx"
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "................"
                                     "................"
                                     "xxxmppppzZbBxxxx"
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.xxBZx.xxxbxx"
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbxxxxzzxbxxxx"
                                     "pxppx.gg......mm";
static const char forms_after_0f[] = "mmmmx.xxxxxxxmxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "xxxxxxxxmmmmmmmm"
                                     "x.x..xxxxxxxxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "zzzzzzzzzzzzzzzz"
                                     "mmmmmmmmmmmmmmmm"
                                     "xx.mBmxxxxxmBmmm"
                                     "mmmmmmmmmxBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmx";

enum opcode_map { MAP_ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A };

struct instruction {
    struct checked_memory *memory;
    uintptr_t end; /* of what has been read */
    bool has_short_operand, has_short_address;
    uint8_t rex, map, opcode, modrm;
    uint8_t reg, rm; /* SP, FP or NO_REGISTER; for an operand in memory, rm is its only register */
    int32_t displacement, immediate;
};

static uint8_t peek(const struct instruction *is)
{
    return checked_or_zero(is->memory, is->end, 1);
}

static int32_t take(struct instruction *is, unsigned size)
{
    uint32_t value = size ? checked_or_zero(is->memory, is->end, size) : 0;
    is->end += size;
    return size == 1 ? code_signed(value, 8) : (int32_t)value;
}

static unsigned register_of(unsigned bits, bool is_extended)
{
    return is_extended ? NO_REGISTER : (bits & 7) == 4 ? SP : (bits & 7) == 5 ? FP : NO_REGISTER;
}

/* Returns the opcode's form. */
static char take_opcode(struct instruction *is)
{
    uint8_t byte = take(is, 1);
    for (int count = 0; one_byte_forms[byte] == 'p' && count < LONGEST_INSTRUCTION; count++) {
        is->has_short_operand |= byte == 0x66;
        is->has_short_address |= byte == 0x67;
        byte = take(is, 1);
    }
    if (IS_64_BIT && byte >> 4 == 4) {
        is->rex = byte;
        byte = take(is, 1);
    }
    if (byte == 0x0f) {
        is->map = peek(is) == 0x38 ? MAP_0F38 : peek(is) == 0x3a ? MAP_0F3A : MAP_0F;
        is->end += is->map != MAP_0F;
    } else if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) { /* VEX, long VEX and EVEX */
        is->map = byte == 0xc5 ? MAP_0F : peek(is) & 7;
        is->end += byte == 0xc5 ? 1 : byte == 0xc4 ? 2 : 3;
    }
    is->opcode = is->map == MAP_ONE_BYTE ? byte : (uint8_t)take(is, 1);
    if (is->map > MAP_0F)
        return is->map == MAP_0F3A ? 'B' : 'm';
    return (is->map == MAP_0F ? forms_after_0f : one_byte_forms)[is->opcode];
}

static void take_modrm(struct instruction *is)
{
    uint8_t modrm = is->modrm = take(is, 1);
    uint8_t sib = x86_has_sib(modrm) ? take(is, 1) : 0;
    uint8_t base = x86_has_sib(modrm) ? sib : modrm;
    bool has_index = x86_has_sib(modrm) && ((sib >> 3 & 7) != 4 || is->rex & REX_X);
    bool has_base = modrm >> 6 != 0 || (base & 7) != 5;
    is->reg = register_of(modrm >> 3, is->rex & REX_R);
    is->rm = has_base && !has_index ? register_of(base, is->rex & REX_B) : NO_REGISTER;
    is->displacement = take(is, x86_displacement_size(modrm, sib));
}

static unsigned immediate_size(const struct instruction *is, char form)
{
    unsigned full = is->has_short_operand && !(is->rex & REX_W) ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'z':
    case 'Z':
        return full;
    case 'v':
        return is->rex & REX_W ? 8 : full;
    case 'a':
        return sizeof(uintptr_t) >> is->has_short_address;
    case 'g':
        return (is->modrm >> 3 & 7) > 1 ? 0 : is->opcode & 1 ? full : 1;
    default:
        return 0;
    }
}

static bool decode(struct instruction *is)
{
    char form = take_opcode(is);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 'g')
        take_modrm(is);
    is->immediate = take(is, immediate_size(is, form));
    bool is_all_zero = is->map == MAP_ONE_BYTE && !is->opcode && !is->modrm;
    return form != 'x' && form != 'p' && !is_all_zero;
}

/* The instructions that may compute the SP or the frame pointer. Others that change the frame
 * pointer can be ignored: a function that uses it for its data restores it from the stack. */
static void follow_arithmetic(struct path *path, const struct instruction *is)
{
    enum { ADD = 0, SUB = 5, COMPARE = 7 };
    bool in_memory = is->modrm >> 6 != 3;
    unsigned operation = is->modrm >> 3 & 7, written_rm = in_memory ? NO_REGISTER : is->rm;
    struct value operand = path_sum(path, is->rm, is->displacement);
    switch (is->opcode) {
    case 0x81: /* with a constant */
    case 0x83:
        if (operation == ADD || operation == SUB)
            path_add(path, written_rm, is->rm,
                     operation == ADD ? is->immediate : (int32_t)(0U - is->immediate));
        else if (operation != COMPARE)
            path_set(path, written_rm, UNKNOWN_VALUE);
        break;
    case 0x89: /* mov, from a register */
        if (in_memory)
            path_store(path, is->reg, operand);
        path_add(path, written_rm, is->reg, 0);
        break;
    case 0x8b: /* mov, to a register */
        (in_memory ? path_load : path_set)(path, is->reg, operand);
        break;
    case 0x8d: /* lea */
        path_set(path, is->reg, operand);
        break;
    case 0x01: /* add, and, sub */
    case 0x21:
    case 0x29:
        path_set(path, written_rm, UNKNOWN_VALUE);
        break;
    case 0x03:
    case 0x23:
    case 0x2b:
        path_set(path, is->reg, UNKNOWN_VALUE);
        break;
    default:
        break;
    }
}

static struct flow leave(struct path *path)
{
    path_pop(path, ARCH_RETURN_REGISTER);
    return FLOW(EXIT);
}

/* Opcode ff. A jump through the GOT is a tail call; any other may be a switch. */
static struct flow follow_indirect(struct path *path, const struct instruction *is)
{
    enum { CALL = 2, JUMP = 4, PUSH = 6, JUMP_BY_ADDRESS = 0x25, JUMP_FROM_EBX = 0xa3 };
    unsigned operation = is->modrm >> 3 & 7;
    if (is->modrm == JUMP_BY_ADDRESS || (!IS_64_BIT && is->modrm == JUMP_FROM_EBX))
        return leave(path);
    if (operation == PUSH)
        path_push(path, NO_REGISTER);
    if (operation == CALL || operation == JUMP)
        return operation == CALL ? FLOW(CALL) : FLOW(SWITCH);
    return operation < CALL || operation == PUSH ? FLOW(NEXT) : FLOW(DEAD_END);
}

static struct flow follow_one_byte(struct path *path, const struct instruction *is)
{
    uintptr_t destination = is->end + is->immediate;
    switch (is->opcode) {
    case 0x50 ... 0x57:
        path_push(path, register_of(is->opcode, is->rex & REX_B));
        return FLOW(NEXT);
    case 0x58 ... 0x5f:
        path_pop(path, register_of(is->opcode, is->rex & REX_B));
        return FLOW(NEXT);
    case 0x68: /* push, of a constant or the flags */
    case 0x6a:
    case 0x9c:
        path_push(path, NO_REGISTER);
        return FLOW(NEXT);
    case 0x8f: /* pop, to memory or the flags */
    case 0x9d:
        path_pop(path, NO_REGISTER);
        return is->modrm >> 3 & 7 ? FLOW(DEAD_END) : FLOW(NEXT);
    case 0xc9: /* leave */
        path_add(path, SP, FP, 0);
        path_pop(path, FP);
        return FLOW(NEXT);
    case 0xc2: /* ret */
    case 0xc3:
        return leave(path);
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
        return FLOW_TO(BRANCH, destination);
    case 0xe9:
    case 0xeb:
        return FLOW_TO(JUMP, destination);
    case 0xe8:
        if (is->immediate)
            return FLOW(CALL);
        path_push(path, NO_REGISTER); /* how i386 code learns its address */
        return FLOW(NEXT);
    case 0xff:
        return follow_indirect(path, is);
    default:
        follow_arithmetic(path, is);
        return FLOW(NEXT);
    }
}

struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory)
{
    struct instruction is = {.memory = memory, .end = path->pc};
    if (!decode(&is))
        return FLOW(DEAD_END);
    path->pc = is.end;
    if (is.map == MAP_ONE_BYTE)
        return follow_one_byte(path, &is);
    bool is_branch = is.map == MAP_0F && is.opcode >> 4 == 8;
    return is_branch ? FLOW_TO(BRANCH, is.end + is.immediate) : FLOW(NEXT);
}

/* If a call or a jump through the GOT starts at the address, where it goes. Else 0. */
static uintptr_t target_in_got(uintptr_t address, uint8_t modrm, struct checked_memory *memory)
{
    struct instruction is = {.memory = memory, .end = address};
    if (!decode(&is) || is.map != MAP_ONE_BYTE || is.opcode != 0xff || is.modrm != modrm)
        return 0;
    uintptr_t slot = (IS_64_BIT ? is.end : 0) + is.displacement;
    return module_holds(slot) ? checked_or_zero(memory, slot, sizeof slot) : 0;
}

uintptr_t arch_call_target(uintptr_t return_address, struct checked_memory *memory)
{
    enum { CALL_SIZE = 5, CALL_BY_ADDRESS = 0x15, JUMP_BY_ADDRESS = 0x25, ENDBR_START = 0x1e0ff3 };
    if (checked_or_zero(memory, return_address - CALL_SIZE, 1) != 0xe8)
        return target_in_got(return_address - CALL_SIZE - 1, CALL_BY_ADDRESS, memory);
    uintptr_t target = return_address + (int32_t)checked_or_zero(memory, return_address - 4, 4);
    if (!module_holds_code(memory, target))
        return 0;
    bool has_endbr = (checked_or_zero(memory, target, 4) & 0xffffff) == ENDBR_START;
    uintptr_t behind_stub = target_in_got(target + (has_endbr ? 4 : 0), JUMP_BY_ADDRESS, memory);
    return behind_stub ? behind_stub : target;
}
