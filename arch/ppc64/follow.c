/* Follows POWER code. The return address travels between the link register and the stack by r0. */
#include "unwind/path.h"

enum { SP = ARCH_SP_REGISTER, LR = ARCH_RETURN_REGISTER };
enum { ADDI = 14, ADDIS = 15, BC = 16, B = 18, BY_REGISTER = 19, OTHER = 31, LD = 58, STD = 62 };

static void follow_other(struct path *path, uint32_t word)
{
    enum { STDUX = 181, ADD = 266, OR = 444 };
    const uint32_t mflr = 0x7c0802a6, mtlr = 0x7c0803a6, any_register = 31 << 21;
    unsigned first = code_field(word, 21, 5), second = code_field(word, 16, 5);
    unsigned operation = code_field(word, 1, 10);
    if ((word & ~any_register) == mflr)
        path_move(path, first, LR);
    else if ((word & ~any_register) == mtlr)
        path_move(path, LR, first);
    else if (operation == OR && first == code_field(word, 11, 5))
        path_move(path, second, first);
    else if (operation == STDUX || operation == ADD)
        path_set(path, operation == ADD ? first : second, UNKNOWN_VALUE);
}

static void follow_data(struct path *path, uint32_t word)
{
    unsigned data = code_field(word, 21, 5), base = code_field(word, 16, 5);
    int32_t constant = code_signed(word, 16);
    if (!base) /* as a base, r0 is zero */
        base = NO_REGISTER;
    if (word >> 26 == ADDI || word >> 26 == ADDIS) {
        path_add(path, data, base, word >> 26 == ADDI ? constant : constant * 0x10000);
    } else if (word >> 26 == LD || word >> 26 == STD) {
        struct value address = path_sum(path, base, constant & ~3);
        (word >> 26 == LD ? path_load : path_store)(path, data, address);
        if ((word & 3) == 1) /* with update */
            path_set(path, base, address);
    } else if (word >> 26 == OTHER) {
        follow_other(path, word);
    }
}

/* Tail calls and the PLT go through r12. A switch has its table of small distances next. */
static struct flow follow_computed_jump(struct path *path, struct checked_memory *memory)
{
    const uint32_t mtctr_r12 = 0x7d8903a6;
    if (checked_or_zero(memory, path->pc - 8, 4) == mtctr_r12)
        return FLOW(EXIT);
    for (uint64_t word; checked_spend(memory, 1) && checked_read(memory, path->pc, 4, &word) &&
                        word && (int32_t)word == code_signed(word, 24);)
        path->pc += 4;
    return FLOW(SWITCH);
}

struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory)
{
    const uint32_t trap = 0x7fe00008, bctr = 0x4e800420;
    uintptr_t pc = path->pc;
    uint32_t word = checked_or_zero(memory, pc, 4);
    path->pc += 4;
    if (ppc64_is_call(word))
        return FLOW(CALL);
    if (word >> 26 == B)
        return FLOW_TO(JUMP, pc + code_signed(word & ~3U, 26));
    if (word >> 26 == BC && word & 1) { /* how code learns its address */
        path_set(path, LR, UNKNOWN_VALUE);
        return FLOW(NEXT);
    }
    if (word >> 26 == BC)
        return FLOW_TO(BRANCH, pc + code_signed(word & ~3U, 16));
    if (word >> 26 == BY_REGISTER && code_field(word, 1, 10) == 16) /* blr, perhaps conditional */
        return FLOW(EXIT);
    if (word == bctr)
        return follow_computed_jump(path, memory);
    if (word >> 26 == 0 || word == trap)
        return FLOW(DEAD_END);
    follow_data(path, word);
    return FLOW(NEXT);
}
