#include "known_code.h"

static void describe_leaf(struct frame_rules *rules, int pushed)
{
    frame_rules_reset(rules, ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, false);
    rules->cfa_offset = pushed + ARCH_CALL_PUSHES;
    if (ARCH_CALL_PUSHES != 0)
        frame_rules_set(rules, ARCH_RETURN_REGISTER, RULE_AT_OFFSET, -ARCH_CALL_PUSHES);
}

static void describe_fiber_end(struct frame_rules *rules)
{
    frame_rules_reset(rules, ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, true);
    frame_rules_set(rules, ARCH_RETURN_REGISTER, RULE_UNDEFINED, 0);
}

static void describe_signal_frame(struct frame_rules *rules, int context)
{
    frame_rules_reset(rules, ARCH_SP_REGISTER, ARCH_PC_REGISTER, true);
    rules->cfa_offset = context;
    for (unsigned number = 0; number < ARCH_REGISTER_COUNT; number++)
        frame_rules_set(rules, number, RULE_AT_OFFSET, arch_context_offset(number));
}

bool known_code_rules(const struct frame *frame, struct checked_memory *memory,
                      struct frame_rules *rules)
{
    uintptr_t pc = frame->registers[ARCH_PC_REGISTER];
    if (!checked_readable(memory, pc))
        return false;
    uint8_t window[ARCH_CODE_BEFORE + ARCH_CODE_AFTER];
    for (size_t i = 0; i < sizeof window; i++)
        window[i] = checked_or_zero(memory, pc - ARCH_CODE_BEFORE + i, 1);

    const uint8_t *code = window + ARCH_CODE_BEFORE;
    /* A PLT calls nothing, so no return address leads into it. */
    int pushed = frame->interrupted ? arch_plt_pushed(code) : -1;
    int context = arch_sigreturn_context(code);
    if (pushed >= 0)
        describe_leaf(rules, pushed);
    else if (context >= 0)
        describe_signal_frame(rules, context);
    else if (arch_is_after_clone(code))
        describe_leaf(rules, 0);
    else if (arch_is_fiber_end(code))
        describe_fiber_end(rules);
    else
        return false;
    return true;
}
