#include "step.h"

#include "expression.h"
#include "guess.h"
#include "stub_origin.h"

static bool is_saved_at_offset(const struct frame_rules *rules, unsigned number)
{
    return number < ARCH_REGISTER_COUNT && rules->changed & register_bit(number) &&
           rules->kinds[number] == RULE_AT_OFFSET;
}

static bool find_cfa(const struct frame *frame, const struct frame_rules *rules,
                     struct checked_memory *memory, uintptr_t *cfa)
{
    unsigned base = rules->cfa_register;
    uintptr_t offset = rules->cfa_offset;
    if (frame->trust == FRAME_SP_ROUGH && base != ARCH_FP_REGISTER) {
        /* The frame pointer points to where the rules say that the one before it is saved. */
        base = ARCH_FP_REGISTER;
        if (!is_saved_at_offset(rules, base))
            return false;
        offset = -(uintptr_t)rules->operands[base];
    } else if (rules->cfa_expression) {
        return frame_expression_evaluate(frame, memory, rules->origin + rules->cfa_expression, NULL,
                                         cfa);
    }
    if (!frame_register(frame, memory, base, cfa))
        return false;
    *cfa += offset;
    bool is_doubtful = rules->is_inferred || frame->trust != FRAME_CERTAIN;
    return !is_doubtful || base == ARCH_SP_REGISTER ||
           is_within_reach(frame->registers[ARCH_SP_REGISTER], *cfa);
}

static bool gives_address(const struct frame *frame, const struct frame_rules *rules,
                          unsigned number)
{
    if (rules->kinds[number] == RULE_IN_REGISTER)
        return frame->saved & register_bit(rules->operands[number]);
    return rules->kinds[number] == RULE_AT_OFFSET || rules->kinds[number] == RULE_AT_EXPRESSION;
}

/* Gives the caller's value of a register, or its address. */
static bool follow_rule(const struct frame *frame, const struct frame_rules *rules,
                        struct checked_memory *memory, unsigned number, uintptr_t cfa,
                        uintptr_t *result)
{
    int32_t operand = rules->operands[number];
    switch (rules->kinds[number]) {
    case RULE_AT_OFFSET:
    case RULE_IS_OFFSET:
        *result = cfa + operand;
        return true;
    case RULE_IN_REGISTER:
        *result = frame->registers[operand % ARCH_REGISTER_COUNT];
        return operand < ARCH_REGISTER_COUNT && frame->known & register_bit(operand);
    case RULE_AT_EXPRESSION:
    case RULE_IS_EXPRESSION:
        return frame_expression_evaluate(frame, memory, rules->origin + operand, &cfa, result);
    default:
        return false;
    }
}

static void restore_registers(const struct frame *callee, const struct frame_rules *rules,
                              struct checked_memory *memory, uintptr_t cfa, struct frame *caller)
{
    uint64_t known = 0, saved = 0;
    caller->registers[ARCH_SP_REGISTER] = cfa;
    for (uint64_t left = rules->changed; left; left &= left - 1) {
        unsigned number = __builtin_ctzll(left);
        if (follow_rule(callee, rules, memory, number, cfa, &caller->registers[number]))
            known |= register_bit(number);
        if (gives_address(callee, rules, number))
            saved |= register_bit(number);
    }
    caller->known = (callee->known & ~rules->changed) | known;
    caller->saved = (callee->saved & ~rules->changed) | saved;
}

/* The code that a stub stands for has made no call, even if the stub has. */
static void leave_stub(struct frame *frame)
{
    uintptr_t origin = address_behind_stub(frame->registers[ARCH_PC_REGISTER]);
    frame->interrupted |= origin != frame->registers[ARCH_PC_REGISTER];
    frame->registers[ARCH_PC_REGISTER] = origin;
}

void frame_mark_interrupted(struct frame *frame, struct checked_memory *memory)
{
    uintptr_t status = 0;
    frame_register(frame, memory, ARCH_STATUS_REGISTER, &status);
    frame->mode = ARCH_MODE_BIT & -(unsigned)((status & ARCH_MODE_FLAG) != 0);
    frame->interrupted = true;
    leave_stub(frame);
}

/* So that no walk goes round in a circle. On s390x a function calls its hook before it has a frame.
 */
static bool lies_higher(const struct frame *callee, uintptr_t sp, uintptr_t return_slot)
{
    uintptr_t callee_sp = callee->registers[ARCH_SP_REGISTER];
    return sp > callee_sp ||
           (sp == callee_sp && (callee->interrupted || return_slot > callee->return_slot));
}

/* Only if the walk has surely looked in the right place for a return address. */
static bool zero_ends_the_stack(const struct frame *callee, const struct frame_rules *rules)
{
    return !rules->is_inferred &&
           (ARCH_CALL_PUSHES == 0 || (callee->trust == FRAME_CERTAIN && !callee->interrupted));
}

enum step step_by_rules(const struct frame *callee, const struct frame_rules *rules,
                        struct checked_memory *memory, struct frame *caller)
{
    unsigned return_register = rules->return_register;
    bool return_address_moved = rules->changed & register_bit(return_register);
    if (return_address_moved && rules->kinds[return_register] == RULE_UNDEFINED)
        return STEP_NO_CALLER;
    /* Only a function that has called nothing can still have it in the link register. */
    if (!return_address_moved && (ARCH_CALL_PUSHES != 0 || !callee->interrupted))
        return STEP_FAILED;

    uintptr_t cfa, sp, pc;
    if (!find_cfa(callee, rules, memory, &cfa))
        return STEP_FAILED;
    restore_registers(callee, rules, memory, cfa, caller);
    if (!frame_register(caller, memory, ARCH_SP_REGISTER, &sp))
        return STEP_FAILED;
    if (!sp && !rules->is_inferred)
        return STEP_NO_CALLER; /* the end of a chain of SPs */
    bool is_in_memory = caller->saved & register_bit(return_register);
    caller->return_slot = is_in_memory ? caller->registers[return_register] : 0;
    /* A handler may have a stack of its own. */
    if (!(rules->is_trampoline || lies_higher(callee, sp, caller->return_slot)) ||
        !frame_register(caller, memory, return_register, &pc))
        return STEP_FAILED;
    if (!pc)
        return zero_ends_the_stack(callee, rules) ? STEP_NO_CALLER : STEP_FAILED;

    caller->trust = rules->is_inferred ? FRAME_INFERRED : FRAME_CERTAIN;
    frame_set_register(caller, ARCH_SP_REGISTER, sp);
    if (rules->is_trampoline) {
        frame_set_register(caller, ARCH_PC_REGISTER, pc);
        frame_mark_interrupted(caller, memory);
    } else {
        frame_return_to(caller, pc);
        leave_stub(caller);
    }
    return STEP_TAKEN;
}
