#include "exidx.h"

enum { ROW_SIZE = 8, CANNOT_UNWIND = 1, FINISH = 0xb0 };

/* A function's instructions, which fill each word from its highest byte down. */
struct program {
    struct checked_memory *memory;
    uintptr_t words;
    unsigned position, size;
};

/* What a word with a 31-bit distance points to. */
static uintptr_t target_of(struct checked_memory *memory, uintptr_t place)
{
    return place + code_signed(checked_or_zero(memory, place, 4), 31);
}

/* The last row that starts at or before the address, or 0. */
static uintptr_t find_row(struct checked_memory *memory, struct address_span table,
                          uintptr_t address)
{
    size_t low = 0, high = table.size / ROW_SIZE;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (target_of(memory, table.start + middle * ROW_SIZE) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? table.start + (low - 1) * ROW_SIZE : 0;
}

static bool open_program(struct checked_memory *memory, uintptr_t row, struct program *program)
{
    uintptr_t place = row + 4;
    uint32_t word = checked_or_zero(memory, place, 4);
    if (word <= CANNOT_UNWIND)
        return false;
    if (!(word >> 31)) {
        place = target_of(memory, place);
        word = checked_or_zero(memory, place, 4);
    }
    if (word >> 24 == 0x80) /* the short form */
        *program = (struct program){memory, place, 1, 4};
    else if (word >> 24 == 0x81 || word >> 24 == 0x82) /* with a count of further words */
        *program = (struct program){memory, place, 2, 4 + 4 * code_field(word, 16, 8)};
    else /* a personality routine, after which gcc and clang put such a count */
        *program = (struct program){memory, place + 4, 1,
                                    4 + 4 * (checked_or_zero(memory, place + 4, 4) >> 24)};
    return word && word >> 24 <= 0x82;
}

static unsigned next_byte(struct program *program)
{
    unsigned position = program->position++;
    if (position >= program->size)
        return FINISH;
    uint32_t word = checked_or_zero(program->memory, program->words + position / 4 * 4, 4);
    return code_field(word, 24 - position % 4 * 8, 8);
}

static uint32_t next_uleb(struct program *program)
{
    uint32_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 28; shift += 7) {
        byte = next_byte(program);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

static bool release(struct frame_rules *rules, uint32_t bytes)
{
    rules->cfa_offset = (int32_t)((uint32_t)rules->cfa_offset + bytes);
    return true;
}

/* Until the program ends, offsets count from the CFA's register. */
static bool pop(struct frame_rules *rules, unsigned mask)
{
    for (unsigned left = mask; left; left &= left - 1) {
        frame_rules_set(rules, __builtin_ctz(left), RULE_AT_OFFSET, rules->cfa_offset);
        release(rules, 4);
    }
    return mask != 0;
}

static bool run_instruction(struct program *program, unsigned code, struct frame_rules *rules)
{
    switch (code) {
    case 0x00 ... 0x3f:
        return release(rules, 4 * (code + 1));
    case 0x40 ... 0x7f:
        return release(rules, -4 * (code - 0x40 + 1));
    case 0x80 ... 0x8f:
        return pop(rules, (code & 15) << 12 | next_byte(program) << 4);
    case 0x90 ... 0x9c: /* go on from a frame pointer */
    case 0x9e:
        rules->cfa_register = code & 15;
        rules->cfa_offset = 0;
        return !rules->changed;
    case 0xa0 ... 0xaf:
        return pop(rules, ((2U << (code & 7)) - 1) << 4 | (code >> 3 & 1) << ARCH_RETURN_REGISTER);
    case 0xb1:
        return pop(rules, next_byte(program) & 15);
    case 0xb2:
        return release(rules, 0x204 + 4 * next_uleb(program));
    case 0xb3: /* the rest pop floating-point registers, these two with a spare word */
        return release(rules, 8 * (next_byte(program) & 15) + 12);
    case 0xb8 ... 0xbf:
        return release(rules, 8 * (code & 7) + 12);
    case 0xc8:
    case 0xc9:
        return release(rules, 8 * (next_byte(program) & 15) + 8);
    case 0xd0 ... 0xd7:
        return release(rules, 8 * (code & 7) + 8);
    default:
        return false;
    }
}

bool exidx_rules(struct checked_memory *memory, struct address_span table, uintptr_t address,
                 struct frame_rules *rules)
{
    struct program program;
    uintptr_t row = find_row(memory, table, address);
    if (!row || !open_program(memory, row, &program))
        return false;
    frame_rules_reset(rules, ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, false);
    rules->is_inferred = true; /* for all that the data says, this may be a prologue */
    for (unsigned code; (code = next_byte(&program)) != FINISH;)
        if (!checked_spend(memory, 1) || !run_instruction(&program, code, rules))
            return false;
    for (unsigned left = rules->changed; left; left &= left - 1) {
        int32_t *offset = &rules->operands[__builtin_ctz(left)];
        *offset = (int32_t)((uint32_t)*offset - rules->cfa_offset);
    }
    if (rules->changed & register_bit(ARCH_PC_REGISTER))
        rules->return_register = ARCH_PC_REGISTER;
    return true;
}
