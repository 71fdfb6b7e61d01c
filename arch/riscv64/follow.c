/* Follows RISC-V code. gcc 12 gives C no unwind data here, so most of a libc built by it has none.
 */
#include "instruction.h"
#include "unwind/path.h"

static struct value sum(const struct path *path, unsigned number, int32_t offset)
{
    return number == ZERO ? (struct value){CONSTANT_BASE, false, offset}
                          : path_sum(path, number, offset);
}

static void follow_data(struct path *path, struct instruction is)
{
    struct value other = sum(path, is.other, 0);
    if (is.operation == ADD_CONSTANT)
        path_set(path, is.target, sum(path, is.source, is.constant));
    else if (is.operation == ADD && other.base == CONSTANT_BASE)
        path_set(path, is.target, sum(path, is.source, other.offset));
    else if (is.operation == STORE && is.source == SP)
        path_store(path, is.other, path_sum(path, SP, is.constant));
    else if (is.operation == LOAD && is.source == SP)
        path_load(path, is.target, path_sum(path, SP, is.constant));
    else
        path_set(path, is.target, UNKNOWN_VALUE);
}

static struct flow follow_jump(const struct path *path, struct instruction is,
                               uintptr_t destination)
{
    if (is.target != ZERO)
        return is.target == RA ? FLOW(CALL) : FLOW(DEAD_END);
    if (path_has_loaded_return(path))
        return FLOW(EXIT);
    /* Tail calls go through t1. Other registers lead into a switch. */
    if (is.operation == JUMP_REGISTER)
        return is.source == RA || is.source == T1 ? FLOW(EXIT) : FLOW(SWITCH);
    return FLOW_TO(JUMP, destination);
}

struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory)
{
    uintptr_t pc = path->pc;
    uint32_t bits = checked_or_zero(memory, pc, 2);
    if (instruction_length(bits) == 4)
        bits |= checked_or_zero(memory, pc + 2, 2) << 16;
    struct instruction is = instruction_decode(bits);
    path->pc += instruction_length(bits);

    if (is.operation == JUMP || is.operation == JUMP_REGISTER)
        return follow_jump(path, is, pc + is.constant);
    if (is.operation == BRANCH)
        return FLOW_TO(BRANCH, pc + is.constant);
    if (is.operation == TRAP)
        return FLOW(DEAD_END);
    follow_data(path, is);
    return FLOW(NEXT);
}
