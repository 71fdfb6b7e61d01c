/* Interprets call frame instructions (DWARF 5, section 6.4.2). */
#include "rules.h"

#include "fde.h"

enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC = 0x01,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_GNU_NEGATIVE_OFFSET_EXTENDED = 0x2f,
    /* These three hold an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f,
};

struct interpreter {
    struct rules_workspace *workspace;
    const struct fde *fde;
    struct reader *program;
    uintptr_t location;
    unsigned remembered;
};

static int32_t narrow(struct interpreter *state, uint64_t value)
{
    if ((int64_t)value != (int32_t)value)
        state->program->failed = true;
    return (int32_t)value;
}

static uint64_t read_factored(struct interpreter *state, bool is_signed)
{
    struct reader *program = state->program;
    uint64_t value = is_signed ? (uint64_t)reader_sleb(program) : reader_uleb(program);
    return value * (uint64_t)state->fde->data_alignment_factor;
}

static unsigned read_register(struct interpreter *state)
{
    return arch_register_index(reader_uleb(state->program));
}

/* Skips an expression, and returns its distance from the FDE. */
static uint64_t read_expression(struct interpreter *state)
{
    intptr_t distance = (intptr_t)(state->program->at - state->fde->address);
    reader_skip(state->program, reader_uleb(state->program));
    return distance;
}

static void set_rule(struct interpreter *state, uint64_t number, enum rule_kind kind,
                     uint64_t operand)
{
    if (number < ARCH_REGISTER_COUNT)
        frame_rules_set(&state->workspace->current, number, kind, narrow(state, operand));
}

static void clear_rule(struct interpreter *state, uint64_t number)
{
    if (number < ARCH_REGISTER_COUNT)
        state->workspace->current.changed &= ~register_bit(number);
}

static void restore_rule(struct interpreter *state, uint64_t number)
{
    const struct frame_rules *initial = &state->workspace->initial;
    if (number < ARCH_REGISTER_COUNT && initial->changed & register_bit(number))
        set_rule(state, number, initial->kinds[number], initial->operands[number]);
    else
        clear_rule(state, number);
}

static void read_cfa_register(struct interpreter *state)
{
    state->workspace->current.cfa_register = read_register(state);
    state->workspace->current.cfa_expression = 0;
}

/* The instructions whose first operand names the register that they describe. */
static bool run_register_instruction(struct interpreter *state, unsigned code)
{
    unsigned number = read_register(state);
    switch (code) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_rule(state, number, RULE_AT_OFFSET, read_factored(state, code != CFA_OFFSET_EXTENDED));
        return true;
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        set_rule(state, number, RULE_AT_OFFSET, -read_factored(state, false));
        return true;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_rule(state, number, RULE_IS_OFFSET, read_factored(state, code != CFA_VAL_OFFSET));
        return true;
    case CFA_REGISTER:
        set_rule(state, number, RULE_IN_REGISTER, read_register(state));
        return true;
    case CFA_EXPRESSION:
        set_rule(state, number, RULE_AT_EXPRESSION, read_expression(state));
        return true;
    case CFA_VAL_EXPRESSION:
        set_rule(state, number, RULE_IS_EXPRESSION, read_expression(state));
        return true;
    case CFA_UNDEFINED:
        set_rule(state, number, RULE_UNDEFINED, 0);
        return true;
    case CFA_SAME_VALUE:
        clear_rule(state, number);
        return true;
    case CFA_RESTORE_EXTENDED:
        restore_rule(state, number);
        return true;
    default:
        return false;
    }
}

static bool run_instruction(struct interpreter *state)
{
    struct reader *program = state->program;
    struct frame_rules *rules = &state->workspace->current;
    unsigned code = reader_unsigned(program, 1);
    unsigned operand = code & CFA_OPERAND_MASK;
    switch (code > CFA_OPERAND_MASK ? code - operand : code) {
    case CFA_ADVANCE_LOC:
        state->location += operand * state->fde->code_alignment_factor;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        state->location += reader_unsigned(program, 1 << (code - CFA_ADVANCE_LOC1)) *
                           state->fde->code_alignment_factor;
        return true;
    case CFA_SET_LOC:
        state->location = reader_pointer(program, state->fde->pointer_encoding);
        return true;
    case CFA_OFFSET:
        set_rule(state, arch_register_index(operand), RULE_AT_OFFSET, read_factored(state, false));
        return true;
    case CFA_RESTORE:
        restore_rule(state, arch_register_index(operand));
        return true;
    case CFA_REMEMBER_STATE:
        if (state->remembered == MAX_REMEMBERED_RULES)
            return false;
        frame_rules_copy(&state->workspace->remembered[state->remembered++], rules);
        return true;
    case CFA_RESTORE_STATE:
        if (state->remembered == 0)
            return false;
        frame_rules_copy(rules, &state->workspace->remembered[--state->remembered]);
        return true;
    case CFA_DEF_CFA:
        read_cfa_register(state);
        /* fall through */
    case CFA_DEF_CFA_OFFSET:
        rules->cfa_offset = narrow(state, reader_uleb(program));
        return true;
    case CFA_DEF_CFA_SF:
        read_cfa_register(state);
        /* fall through */
    case CFA_DEF_CFA_OFFSET_SF:
        rules->cfa_offset = narrow(state, read_factored(state, true));
        return true;
    case CFA_DEF_CFA_REGISTER:
        read_cfa_register(state);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        rules->cfa_expression = narrow(state, read_expression(state));
        return true;
    case CFA_GNU_ARGS_SIZE:
        reader_uleb(program);
        return true;
    case CFA_NEGATE_RA_STATE: /* return addresses are stripped, signed or not */
    case CFA_NEGATE_RA_STATE_WITH_PC:
    case CFA_NOP:
        return true;
    default:
        return run_register_instruction(state, code);
    }
}

static bool run_program(struct interpreter *state, struct reader *program, uintptr_t address)
{
    state->program = program;
    while (reader_has_more(program) && state->location <= address)
        if (!checked_spend(program->memory, 1) || !run_instruction(state))
            return false;
    return !program->failed;
}

bool frame_rules_decode(struct rules_workspace *workspace, struct fde *fde, uintptr_t address)
{
    struct interpreter state = {workspace, fde, NULL, fde->code_start, 0};
    frame_rules_reset(&workspace->current, NO_REGISTER, fde->return_register, fde->is_signal_frame);
    workspace->current.origin = fde->address;
    workspace->initial.changed = 0;
    if (!run_program(&state, &fde->cie_instructions, address))
        return false;
    frame_rules_copy(&workspace->initial, &workspace->current);
    return run_program(&state, &fde->instructions, address);
}
