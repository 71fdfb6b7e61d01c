/* Follows AArch64 code. */
#include "unwind/path.h"

enum { SP = ARCH_SP_REGISTER };

/* As the data of a load or store, 31 is the zero register. */
static void transfer(struct path *path, uint32_t word, unsigned number, struct value address)
{
    bool is_general = !code_field(word, 26, 1), is_load = code_field(word, 22, 1);
    if (is_general && number != SP)
        (is_load ? path_load : path_store)(path, number, address);
}

/* ldp and stp, or with one register ldr and str. */
static void follow_transfer(struct path *path, uint32_t word, int32_t offset, unsigned indexing,
                            bool is_pair)
{
    enum { AFTER = 1, BEFORE = 3 };
    unsigned base = code_field(word, 5, 5);
    int32_t first = indexing == AFTER ? 0 : offset;
    struct value low = path_sum(path, base, first), high = path_sum(path, base, first + 8);
    if (indexing == AFTER || indexing == BEFORE)
        path_add(path, base, base, offset);
    transfer(path, word, code_field(word, 0, 5), low);
    if (is_pair)
        transfer(path, word, code_field(word, 10, 5), high);
}

static void follow_data(struct path *path, uint32_t word)
{
    unsigned target = code_field(word, 0, 5), size = code_field(word, 30, 2);
    unsigned source = code_field(word, 5, 5);
    struct value amount = path_sum(path, code_field(word, 16, 5), 0);
    if ((word & 0xbf800000) == 0x91000000) { /* add and sub, of a constant */
        int32_t constant = (int32_t)code_field(word, 10, 12) << 12 * code_field(word, 22, 1);
        path_add(path, target, source, code_field(word, 30, 1) ? -constant : constant);
    } else if ((word & 0x3a000000) == 0x28000000) {
        int32_t scale = code_field(word, 26, 1) ? 4 << size : size == 2 ? 8 : 4;
        follow_transfer(path, word, code_signed(word >> 15, 7) * scale, code_field(word, 23, 2),
                        true);
    } else if ((word & 0x3b200000) == 0x38000000) {
        follow_transfer(path, word, code_signed(word >> 12, 9), code_field(word, 10, 2), false);
    } else if ((word & 0xff800000) == 0xf9000000) {
        follow_transfer(path, word, (int32_t)code_field(word, 10, 12) * 8, 0, false);
    } else if ((word & ~0x1fffe0U) == (0xd2800000 | ARCH_FRAME_SIZE_REGISTER)) { /* movz */
        path_set(path, target,
                 (struct value){CONSTANT_BASE, false, (int32_t)code_field(word, 5, 16)});
    } else if ((word & 0xbfe0fc00) == 0x8b206000 && amount.base == CONSTANT_BASE) {
        path_add(path, target, source,
                 code_field(word, 30, 1) ? (int32_t)(0U - amount.offset) : amount.offset);
    } else if ((word & 0xbfe00000) == 0x8b200000 || /* add and sub, of a register */
               (word & 0xff800000) == 0xf2800000 || /* movk */
               (word & 0xff800000) == 0x92000000 || /* and */
               (word & 0xffa0f800) == 0x04205000) { /* addvl and addpl */
        path_set(path, target, UNKNOWN_VALUE);
    }
}

struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory)
{
    const uint32_t br_x16 = 0xd61f0200, br_x17 = 0xd61f0220;
    uintptr_t pc = path->pc;
    uint32_t word = checked_or_zero(memory, pc, 4);
    path->pc += 4;
    if (aarch64_is_call(word))
        return FLOW(CALL);
    if (word >> 26 == 0x05) /* b */
        return FLOW_TO(JUMP, pc + (intptr_t)code_signed(word, 26) * 4);
    if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) /* b.cond, cbz */
        return FLOW_TO(BRANCH, pc + (intptr_t)code_signed(word >> 5, 19) * 4);
    if ((word & 0x7e000000) == 0x36000000) /* tbz */
        return FLOW_TO(BRANCH, pc + (intptr_t)code_signed(word >> 5, 14) * 4);
    if (word >> 16 == 0xd65f || word == br_x16 || word == br_x17) /* ret, or a tail call */
        return FLOW(EXIT);
    if (word >> 25 == 0x6b) /* br */
        return FLOW(SWITCH);
    if (word >> 21 == 0x6a1 || word >> 16 == 0) /* brk, udf */
        return FLOW(DEAD_END);
    follow_data(path, word);
    return FLOW(NEXT);
}
