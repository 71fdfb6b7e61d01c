/* The stack machine of DWARF 5, section 2.5, as far as call frame information may use it. */
#include "expression.h"

#include "reader.h"

enum {
    OP_ADDR = 0x03,
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, /* then signed, and the same for 2, 4 and 8 bytes */
    OP_CONST8S = 0x0f,
    OP_CONSTU = 0x10,
    OP_CONSTS = 0x11,
    OP_DUP = 0x12,
    OP_DROP = 0x13,
    OP_OVER = 0x14,
    OP_PICK = 0x15,
    OP_SWAP = 0x16,
    OP_ROT = 0x17,
    OP_ABS = 0x19,
    OP_AND = 0x1a,
    OP_DIV = 0x1b,
    OP_MINUS = 0x1c,
    OP_MOD = 0x1d,
    OP_MUL = 0x1e,
    OP_NEG = 0x1f,
    OP_NOT = 0x20,
    OP_OR = 0x21,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_SHR = 0x25,
    OP_SHRA = 0x26,
    OP_XOR = 0x27,
    OP_BRA = 0x28,
    OP_EQ = 0x29,
    OP_GE = 0x2a,
    OP_GT = 0x2b,
    OP_LE = 0x2c,
    OP_LT = 0x2d,
    OP_NE = 0x2e,
    OP_SKIP = 0x2f,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,
};

enum { MAX_DEPTH = 16, MAX_OPERATIONS = 256, WORD_BITS = 8 * sizeof(uintptr_t) };

struct machine {
    const struct frame *frame;
    struct reader code;
    uintptr_t start;
    unsigned depth;
    uintptr_t *stack;
};

static uintptr_t fail(struct machine *machine)
{
    machine->code.failed = true;
    return 0;
}

static void push(struct machine *machine, uintptr_t value)
{
    if (machine->depth == MAX_DEPTH)
        fail(machine);
    else
        machine->stack[machine->depth++] = value;
}

static uintptr_t pop(struct machine *machine)
{
    return machine->depth ? machine->stack[--machine->depth] : fail(machine);
}

static uintptr_t peek(struct machine *machine, unsigned below_top)
{
    return below_top < machine->depth ? machine->stack[machine->depth - 1 - below_top]
                                      : fail(machine);
}

/* Moves the top value down, under this many others. */
static void bury(struct machine *machine, unsigned others)
{
    if (others >= machine->depth) {
        fail(machine);
        return;
    }
    for (uintptr_t *slot = &machine->stack[machine->depth - 1]; others--; slot--) {
        uintptr_t top = slot[0];
        slot[0] = slot[-1];
        slot[-1] = top;
    }
}

static void jump_if(struct machine *machine, bool taken)
{
    int64_t distance = reader_signed(&machine->code, 2);
    uintptr_t target = machine->code.at + (taken ? distance : 0);
    if (target < machine->start || target > machine->code.end)
        fail(machine);
    else
        machine->code.at = target;
}

static uintptr_t load(struct machine *machine, size_t size)
{
    uint64_t value;
    bool is_size = size == 1 || size == 2 || size == 4 || size == sizeof(uintptr_t);
    if (!is_size || !checked_read(machine->code.memory, pop(machine), size, &value))
        return fail(machine);
    return value;
}

static uintptr_t register_plus_offset(struct machine *machine, uint64_t number)
{
    uintptr_t value = number == ARCH_VECTOR_LENGTH_REGISTER ? machine->frame->vector_length : 0;
    if (!value &&
        !frame_register(machine->frame, machine->code.memory, arch_register_index(number), &value))
        return fail(machine);
    return value + reader_sleb(&machine->code);
}

static uintptr_t combine_top_two(struct machine *machine, unsigned operation)
{
    uintptr_t right = pop(machine), left = pop(machine);
    intptr_t signed_right = (intptr_t)right, signed_left = (intptr_t)left;
    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_DIV:
        if (signed_right == -1) /* the lowest number would trap */
            return -left;
        return right ? (uintptr_t)(signed_left / signed_right) : fail(machine);
    case OP_MOD:
        return right ? left % right : fail(machine);
    case OP_SHL:
        return right < WORD_BITS ? left << right : 0;
    case OP_SHR:
        return right < WORD_BITS ? left >> right : 0;
    case OP_SHRA:
        return signed_left >> (right < WORD_BITS ? right : WORD_BITS - 1);
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return signed_left >= signed_right;
    case OP_GT:
        return signed_left > signed_right;
    case OP_LE:
        return signed_left <= signed_right;
    case OP_LT:
        return signed_left < signed_right;
    default:
        return fail(machine);
    }
}

/* The operations that push one value. */
static uintptr_t compute(struct machine *machine, unsigned operation)
{
    struct reader *code = &machine->code;
    if (operation >= OP_LIT0 && operation <= OP_LIT31)
        return operation - OP_LIT0;
    if (operation >= OP_BREG0 && operation <= OP_BREG31)
        return register_plus_offset(machine, operation - OP_BREG0);
    if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
        size_t size = 1 << (operation - OP_CONST1U) / 2;
        return operation & 1 ? (uint64_t)reader_signed(code, size) : reader_unsigned(code, size);
    }
    switch (operation) {
    case OP_ADDR:
        return reader_pointer(code, POINTER_WORD);
    case OP_CONSTU:
        return reader_uleb(code);
    case OP_CONSTS:
        return reader_sleb(code);
    case OP_BREGX:
        return register_plus_offset(machine, reader_uleb(code));
    case OP_DEREF:
        return load(machine, sizeof(uintptr_t));
    case OP_DEREF_SIZE:
        return load(machine, reader_unsigned(code, 1));
    case OP_DUP:
        return peek(machine, 0);
    case OP_OVER:
        return peek(machine, 1);
    case OP_PICK:
        return peek(machine, reader_unsigned(code, 1));
    case OP_ABS:
        return (intptr_t)peek(machine, 0) < 0 ? -pop(machine) : pop(machine);
    case OP_NEG:
        return -pop(machine);
    case OP_NOT:
        return ~pop(machine);
    case OP_PLUS_UCONST:
        return pop(machine) + reader_uleb(code);
    default:
        return combine_top_two(machine, operation);
    }
}

static void run_operation(struct machine *machine, unsigned operation)
{
    switch (operation) {
    case OP_NOP:
        break;
    case OP_DROP:
        pop(machine);
        break;
    case OP_SWAP:
        bury(machine, 1);
        break;
    case OP_ROT:
        bury(machine, 2);
        break;
    case OP_SKIP:
        jump_if(machine, true);
        break;
    case OP_BRA:
        jump_if(machine, pop(machine) != 0);
        break;
    default:
        push(machine, compute(machine, operation));
    }
}

bool frame_expression_evaluate(const struct frame *frame, struct checked_memory *memory,
                               uintptr_t address, const uintptr_t *cfa, uintptr_t *result)
{
    uintptr_t stack[MAX_DEPTH];
    struct machine machine = {frame, reader_at(memory, address), 0, 0, stack};
    reader_limit(&machine.code, reader_uleb(&machine.code));
    machine.start = machine.code.at;
    if (cfa)
        push(&machine, *cfa);
    for (unsigned count = 0; reader_has_more(&machine.code); count++) {
        if (count == MAX_OPERATIONS || !checked_spend(memory, 1))
            return false;
        run_operation(&machine, reader_unsigned(&machine.code, 1));
    }
    *result = pop(&machine);
    return !machine.code.failed;
}
