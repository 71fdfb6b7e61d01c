/* gcc 12 gives C code no unwind data on this target, so most of a libc built by it has none. This
 * follows a function from the PC to one of its exits, and notes how it leaves its frame. */
#include "instruction.h"
#include "unwind/frame.h"
#include "unwind/rules.h"

/* The search has to fit on a small signal stack. */
enum { MOST_STEPS = 8000, MOST_WAITING = 160, MOST_STATES = 10, SEEN_BITS = 8192 };

enum { UNKNOWN = 32 };

/* What a register held at the PC, plus an offset. */
struct value {
    int32_t base, offset;
};

struct saved_register {
    bool is_stored, is_loaded; /* since the PC */
    struct value slot;
};

struct path {
    uintptr_t pc;
    struct value sp, s0, t0;
    struct saved_register saved_ra, saved_s0;
    bool has_called;
};

/* Branches that are still to be followed. Most share their state with the one before. */
struct search {
    struct path states[MOST_STATES];
    int32_t distances[MOST_WAITING]; /* from the PC of the state */
    uint8_t state_numbers[MOST_WAITING];
    unsigned waiting;
    uint8_t seen[SEEN_BITS / 8];
};

enum outcome { GOES_ON, EXITS, DEAD_END };

static struct value *place_of(struct path *path, unsigned number)
{
    return number == SP ? &path->sp : number == S0 ? &path->s0 : number == T0 ? &path->t0 : NULL;
}

static struct value sum(struct path *path, unsigned number, int32_t offset)
{
    const struct value *known = place_of(path, number);
    struct value value = known ? *known : (struct value){number == ZERO ? ZERO : UNKNOWN, 0};
    value.offset = (int32_t)((uint32_t)value.offset + offset);
    return value;
}

static struct saved_register *saved_of(struct path *path, unsigned number)
{
    return number == RA ? &path->saved_ra : number == S0 ? &path->saved_s0 : NULL;
}

static void follow_data(struct path *path, struct instruction is)
{
    struct saved_register *saved = saved_of(path, is.operation == STORE ? is.other : is.target);
    struct value result = {UNKNOWN, 0}, other = sum(path, is.other, 0);
    if (is.operation == ADD_CONSTANT)
        result = sum(path, is.source, is.constant);
    else if (is.operation == ADD && other.base == ZERO)
        result = sum(path, is.source, other.offset);
    else if (is.operation == STORE && is.source == SP && saved && !path->has_called)
        saved->is_stored = true;
    else if (is.operation == LOAD && is.source == SP && saved)
        *saved = (struct saved_register){saved->is_stored, true, sum(path, SP, is.constant)};
    struct value *target = place_of(path, is.target);
    if (target)
        *target = result;
}

static bool is_new(struct search *search, uintptr_t pc)
{
    unsigned bit = pc / 2 % SEEN_BITS;
    bool was_seen = search->seen[bit / 8] >> bit % 8 & 1;
    search->seen[bit / 8] |= 1 << bit % 8;
    return !was_seen;
}

static bool is_same_value(struct value left, struct value right)
{
    return left.base == right.base && (left.offset == right.offset || left.base == UNKNOWN);
}

static bool is_same_state(const struct path *left, const struct path *right)
{
    return is_same_value(left->sp, right->sp) && left->has_called == right->has_called &&
           left->saved_ra.is_stored == right->saved_ra.is_stored &&
           left->saved_ra.is_loaded == right->saved_ra.is_loaded;
}

static void put_off(struct search *search, const struct path *path, uintptr_t destination)
{
    unsigned number = search->waiting ? search->state_numbers[search->waiting - 1] : 0;
    bool is_shared = search->waiting && is_same_state(&search->states[number], path);
    number += search->waiting && !is_shared;
    if (search->waiting == MOST_WAITING || number == MOST_STATES || !is_new(search, destination))
        return;
    if (!is_shared)
        search->states[number] = *path;
    search->distances[search->waiting] = (int32_t)(destination - search->states[number].pc);
    search->state_numbers[search->waiting++] = number;
}

static void take_up(struct search *search, struct path *path)
{
    *path = search->states[search->state_numbers[--search->waiting]];
    path->pc += search->distances[search->waiting];
}

static enum outcome follow_jump(struct search *search, struct path *path, struct instruction is,
                                uintptr_t destination)
{
    if (is.target != ZERO) {
        path->has_called = true;
        return is.target == RA ? GOES_ON : DEAD_END;
    }
    if (path->saved_ra.is_loaded)
        return EXITS;
    /* Tail calls go through t1. Other registers lead into a switch. */
    if (is.operation == JUMP_REGISTER)
        return (is.source == RA || is.source == T1) && !path->has_called ? EXITS : DEAD_END;
    path->pc = destination;
    return is_new(search, destination) ? GOES_ON : DEAD_END;
}

static enum outcome step(struct search *search, struct path *path, struct checked_memory *memory)
{
    uintptr_t pc = path->pc;
    uint32_t bits = checked_or_zero(memory, pc, 2);
    if (instruction_length(bits) == 4)
        bits |= checked_or_zero(memory, pc + 2, 2) << 16;
    struct instruction is = instruction_decode(bits);
    path->pc += instruction_length(bits);

    if (is.operation == JUMP || is.operation == JUMP_REGISTER)
        return follow_jump(search, path, is, pc + is.constant);
    /* After a call that never returns comes the next function's prologue. */
    bool begins_anew = is.operation == STORE && is.other == RA && path->has_called;
    if (is.operation == TRAP || begins_anew)
        return DEAD_END;
    if (is.operation == BRANCH)
        put_off(search, path, pc + is.constant);
    else
        follow_data(path, is);
    return GOES_ON;
}

static bool describe_saved(struct frame_rules *rules, unsigned number, struct saved_register saved,
                           struct value cfa)
{
    if (!saved.is_loaded || saved.is_stored)
        return true;
    frame_rules_set(rules, number, RULE_AT_OFFSET, (int64_t)saved.slot.offset - cfa.offset);
    return saved.slot.base == cfa.base && saved.slot.offset < cfa.offset;
}

static bool describe_exit(struct frame_rules *rules, const struct path *path)
{
    if (path->sp.base != SP && path->sp.base != S0)
        return false;
    frame_rules_reset(rules, path->sp.base, RA, false);
    rules->cfa_offset = path->sp.offset;
    return describe_saved(rules, RA, path->saved_ra, path->sp) &&
           describe_saved(rules, S0, path->saved_s0, path->sp);
}

bool arch_rules_from_code(const struct frame *frame, struct checked_memory *memory,
                          struct frame_rules *rules)
{
    struct search search = {0};
    struct path path = {
        .pc = frame->registers[ARCH_PC_REGISTER],
        .sp = {SP, 0},
        .s0 = {S0, 0},
        .t0 = {UNKNOWN, 0},
        .has_called = !frame->interrupted,
    };
    for (int steps = 0; steps < MOST_STEPS && checked_spend(memory, 1); steps++) {
        enum outcome outcome = step(&search, &path, memory);
        if (outcome == EXITS && describe_exit(rules, &path))
            return true;
        if (outcome != GOES_ON && !search.waiting)
            break;
        if (outcome != GOES_ON)
            take_up(&search, &path);
    }
    return false;
}
