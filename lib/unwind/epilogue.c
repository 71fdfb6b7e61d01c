#include "epilogue.h"

#include "modules.h"

/* Generated code is large and short-lived, so its rules are seldom used twice. */
enum { MOST_STEPS = 8000, MOST_STEPS_IN_GENERATED_CODE = 500, MOST_STEPS_IN_PROLOGUE = 64 };

static bool is_new(struct epilogue_search *search, uintptr_t pc)
{
    enum { WORD_BITS = 8 * sizeof *search->seen };
    unsigned bit = (pc + pc / SEEN_BITS) % SEEN_BITS;
    bool was_seen = search->seen[bit / WORD_BITS] >> bit % WORD_BITS & 1;
    search->seen[bit / WORD_BITS] |= (uintptr_t)1 << bit % WORD_BITS;
    return !was_seen;
}

/* Other registers may differ, as they serve for anything until the epilogue. */
static bool is_same_state(const struct path *left, const struct path *right)
{
    return value_equals(left->values[FOLLOWED_SP], right->values[FOLLOWED_SP]) &&
           value_equals(left->values[FOLLOWED_RETURN], right->values[FOLLOWED_RETURN]) &&
           value_equals(left->stored_at[FOLLOWED_RETURN], right->stored_at[FOLLOWED_RETURN]) &&
           left->highest_call == right->highest_call && left->mode == right->mode;
}

static void put_off(struct epilogue_search *search, const struct path *path, uintptr_t destination)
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

static bool take_up(struct epilogue_search *search, struct path *path)
{
    if (!search->waiting) {
        *path = search->after_switch;
        search->after_switch.pc = 0;
        return path->pc != 0;
    }
    *path = search->states[search->state_numbers[--search->waiting]];
    path->pc += search->distances[search->waiting];
    return true;
}

/* A switch is mostly followed by one of its cases. With the frame released it is a tail call. */
static void note_switch(struct epilogue_search *search, const struct path *path)
{
    struct value sp = path->values[FOLLOWED_SP];
    if (sp.base == ARCH_SP_REGISTER && sp.offset <= 0 && !path_has_loaded_return(path) &&
        is_new(search, path->pc))
        search->after_switch = *path;
}

static void note_call(struct path *path)
{
    struct value sp = path_sum(path, ARCH_SP_REGISTER, 0);
    if (sp.base == ARCH_SP_REGISTER && sp.offset > path->highest_call)
        path->highest_call = sp.offset;
    path->values[FOLLOWED_RETURN] = UNKNOWN_VALUE;
}

/* Returns whether the caller's value is known. */
static bool describe_register(struct frame_rules *rules, unsigned number, struct value value,
                              struct value cfa)
{
    int64_t distance = (int64_t)value.offset - cfa.offset;
    if (value_equals(value, (struct value){number, false, 0}))
        return true;
    if (value.base < NO_REGISTER && !value.is_loaded && !value.offset) {
        frame_rules_set(rules, number, RULE_IN_REGISTER, value.base);
        return true;
    }
    bool is_in_frame = value.is_loaded && value.base == cfa.base && distance >= INT32_MIN &&
                       (distance < 0 || (distance && distance == ARCH_BACK_CHAIN_TO_RETURN));
    frame_rules_set(rules, number, is_in_frame ? RULE_AT_OFFSET : RULE_UNDEFINED,
                    is_in_frame ? (int32_t)distance : 0);
    return is_in_frame;
}

/* A function that calls has a frame to release. If none was, a call that never returns has most
 * likely led the path into the next function. */
static bool has_strayed(const struct path *path)
{
    struct value sp = path->values[FOLLOWED_SP];
    return sp.base == ARCH_SP_REGISTER &&
           sp.offset <= (int64_t)path->highest_call + ARCH_CALL_PUSHES;
}

/* Where a call pushes, a function can do without a frame, and then saves no frame pointer either.
 */
static bool may_be_frameless(const struct path *path)
{
    return ARCH_CALL_PUSHES != 0 && path->stored_at[FOLLOWED_COUNT - 1].base == NO_REGISTER &&
           path->values[FOLLOWED_SP].offset == (int64_t)path->highest_call + ARCH_CALL_PUSHES;
}

static bool describe_exit(struct frame_rules *rules, const struct path *path)
{
    struct value cfa = path_sum(path, ARCH_SP_REGISTER, 0);
    if (cfa.base >= NO_REGISTER || (cfa.base == ARCH_SP_REGISTER && cfa.offset < 0))
        return false;
    frame_rules_reset(rules, cfa.base, ARCH_RETURN_REGISTER, false);
    rules->is_inferred = true;
    frame_rules_place_sp(rules);
    cfa = path_sum(path, ARCH_SP_REGISTER, ARCH_CFA_ABOVE_SP);
    rules->cfa_offset = cfa.offset;
    for (unsigned i = FOLLOWED_RETURN + 1; i < FOLLOWED_COUNT; i++)
        describe_register(rules, followed_registers[i], path->values[i], cfa);
    return describe_register(rules, ARCH_RETURN_REGISTER, path->values[FOLLOWED_RETURN], cfa);
}

static struct path fresh_path(uintptr_t pc, uint8_t mode)
{
    struct path path = {.pc = pc, .highest_call = INT32_MIN, .mode = mode};
    for (unsigned i = 0; i < FOLLOWED_COUNT; i++) {
        path.values[i] = (struct value){followed_registers[i], false, 0};
        path.stored_at[i] = UNKNOWN_VALUE;
    }
    return path;
}

struct path epilogue_start(const struct frame *frame, struct checked_memory *memory)
{
    struct path path = fresh_path(frame->registers[ARCH_PC_REGISTER], frame->mode);
    uintptr_t size;
    if (!frame->interrupted)
        note_call(&path);
    else if (frame_register(frame, memory, ARCH_FRAME_SIZE_REGISTER, &size))
        path_set(&path, ARCH_FRAME_SIZE_REGISTER,
                 (struct value){CONSTANT_BASE, false, (int32_t)size});
    return path;
}

static struct flow follow_instruction(struct path *path, struct checked_memory *memory)
{
    return checked_readable(memory, path->pc) ? arch_follow_instruction(path, memory)
                                              : FLOW(DEAD_END);
}

static bool find_exit(struct epilogue_search *search, struct path *path, bool passes_calls,
                      struct checked_memory *memory, struct frame_rules *rules)
{
    struct path frameless = {0};
    search->waiting = 0;
    search->after_switch = (struct path){0};
    for (size_t i = 0; i < sizeof search->seen / sizeof *search->seen; i++)
        search->seen[i] = 0;
    int steps = module_holds(path->pc) ? MOST_STEPS : MOST_STEPS_IN_GENERATED_CODE;
    while (steps-- && checked_spend(memory, 1)) {
        struct flow flow = follow_instruction(path, memory);
        if (flow.kind == FLOW_EXIT && !has_strayed(path) && describe_exit(rules, path))
            return true;
        if (flow.kind == FLOW_EXIT && !frameless.pc && may_be_frameless(path))
            frameless = *path;
        if (flow.kind == FLOW_SWITCH && passes_calls)
            note_switch(search, path);
        if (flow.kind == FLOW_CALL && passes_calls)
            note_call(path);
        else if (flow.kind == FLOW_BRANCH)
            put_off(search, path, flow.destination);
        else if (flow.kind == FLOW_JUMP && is_new(search, flow.destination))
            path->pc = flow.destination;
        else if (flow.kind != FLOW_NEXT && !take_up(search, path))
            break;
    }
    return passes_calls && frameless.pc && describe_exit(rules, &frameless);
}

/* A call may never return, so a way without one is the surest. */
bool epilogue_search(struct epilogue_search *search, const struct path *start,
                     struct checked_memory *memory, struct frame_rules *rules)
{
    for (int passes_calls = 0; passes_calls <= 1; passes_calls++) {
        struct path path = *start;
        if (find_exit(search, &path, passes_calls, memory, rules))
            return true;
    }
    return false;
}

/* The frame's size is known at the first call, if not sooner. */
bool prologue_rules(const struct frame *frame, uintptr_t start, struct checked_memory *memory,
                    struct frame_rules *rules)
{
    struct path path = fresh_path(start, frame->mode);
    for (int steps = MOST_STEPS_IN_PROLOGUE; steps && checked_spend(memory, 1); steps--) {
        struct path next = path;
        struct flow flow = follow_instruction(&next, memory);
        if (path.pc == frame->registers[ARCH_PC_REGISTER] ||
            (flow.kind != FLOW_NEXT && flow.kind != FLOW_BRANCH) ||
            next.values[FOLLOWED_SP].base != ARCH_SP_REGISTER ||
            next.values[FOLLOWED_SP].offset > path.values[FOLLOWED_SP].offset)
            break;
        path = next;
    }
    const struct value cfa = {ARCH_SP_REGISTER, false, 0};
    frame_rules_reset(rules, ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, false);
    rules->is_inferred = true;
    rules->cfa_offset = (int32_t)(0U - path.values[FOLLOWED_SP].offset);
    for (unsigned i = FOLLOWED_RETURN; i < FOLLOWED_COUNT; i++) {
        struct value slot = path.stored_at[i];
        if (slot.base == ARCH_SP_REGISTER)
            describe_register(rules, followed_registers[i],
                              (struct value){slot.base, true, slot.offset}, cfa);
    }
    return path.stored_at[FOLLOWED_RETURN].base == ARCH_SP_REGISTER;
}

#ifndef arch_infer_rules
bool arch_infer_rules(struct epilogue_search *search, const struct frame *frame,
                      struct checked_memory *memory, struct frame_rules *rules)
{
    struct path path = epilogue_start(frame, memory);
    return epilogue_search(search, &path, memory, rules);
}
#endif
