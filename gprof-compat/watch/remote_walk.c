#include "watch/remote_walk.h"

#include "watch/remote_memory.h"
#include "watch/unwind_rules.h"
#include "watch/x86_frames.h"

enum { MAX_STEPS = 200000, MAX_SEARCHED_BYTES = 1 << 20 };

struct frame_state {
    uintptr_t pc;
    bool is_interrupted; /* else the PC is just after a call or a system call */
    uint64_t known;
    uintptr_t registers[BASE_CFA + 1];
};

struct walk {
    struct address_space *space;
    struct address_range hidden;
    struct stack_copy memory;
    unsigned machine, sp_register;
    long steps_left;
};

enum walk_end { WALK_GOES_ON, WALK_WHOLE, WALK_LOST, WALK_NEEDS_RBP };

static unsigned sp_register_of(unsigned machine)
{
    switch (machine) {
    case EM_X86_64:
        return X86_64_RSP;
    case EM_386:
        return 4;
    case EM_AARCH64:
        return 31;
    case EM_RISCV:
        return 2;
    default:
        return BASE_UNKNOWN;
    }
}

static void set_register(struct frame_state *frame, unsigned number, uintptr_t value)
{
    frame->registers[number] = value;
    frame->known |= UINT64_C(1) << number;
}

static bool is_known(const struct frame_state *frame, unsigned number)
{
    return frame->known >> number & 1;
}

static uintptr_t address_of(const struct frame_state *frame)
{
    return frame->pc - !frame->is_interrupted;
}

static bool evaluate(struct walk *walk, const struct frame_state *frame, struct unwind_value value,
                     uintptr_t *result)
{
    if (!is_known(frame, value.base))
        return false;
    *result = frame->registers[value.base] + value.offset;
    for (unsigned i = 0; i < value.loads; i++) {
        if (!stack_word(&walk->memory, *result, result))
            return false;
    }
    return true;
}

static enum walk_end step_to_caller(struct walk *walk, const struct unwind_rules *rules,
                                    struct frame_state *frame)
{
    if (rules->is_outermost)
        return WALK_WHOLE;
    if (walk->machine == EM_X86_64 && rules->cfa.base == X86_64_RBP && !is_known(frame, X86_64_RBP))
        return WALK_NEEDS_RBP;
    uintptr_t cfa = 0, value = 0;
    if (!evaluate(walk, frame, rules->cfa, &cfa))
        return WALK_LOST;
    /* Callers lie higher on the same stack, except that a handler may have a stack of its own. */
    if (cfa < frame->registers[walk->sp_register] && !rules->is_signal_frame)
        return WALK_LOST;
    set_register(frame, BASE_CFA, cfa);
    struct frame_state caller = *frame;
    set_register(&caller, walk->sp_register, cfa);
    caller.known &= ~(UINT64_C(1) << BASE_CFA);
    for (size_t i = 0; i < rules->saved_count; i++) {
        unsigned number = rules->saved[i].number;
        if (evaluate(walk, frame, rules->saved[i].value, &value))
            set_register(&caller, number, value);
        else
            caller.known &= ~(UINT64_C(1) << number);
    }
    if (!is_known(&caller, rules->return_register))
        return WALK_LOST;
    caller.pc = caller.registers[rules->return_register];
    caller.known &= ~(UINT64_C(1) << rules->return_register);
    caller.is_interrupted = rules->is_signal_frame;
    *frame = caller;
    return caller.pc ? WALK_GOES_ON : WALK_WHOLE;
}

static void add_frame(const struct walk *walk, struct short_stack *stack, uintptr_t address)
{
    if (address < walk->hidden.start || address >= walk->hidden.end)
        short_stack_add(stack, address);
}

static const struct unwind_rules *rules_for(struct address_space *space, uintptr_t address)
{
    struct code_place place = address_space_find(space, address);
    return unwind_rules_at(place.file, place.address);
}

/* The frame itself has been added. */
static enum walk_end add_callers(struct walk *walk, struct frame_state *frame,
                                 struct short_stack *stack)
{
    const struct unwind_rules *rules = rules_for(walk->space, address_of(frame));
    for (long left = MAX_STEPS; rules && left; left--) {
        enum walk_end end = step_to_caller(walk, rules, frame);
        if (end != WALK_GOES_ON)
            return end;
        rules = rules_for(walk->space, address_of(frame));
        /* Neither has made a call: the byte before belongs to some other function. */
        bool ends_fiber = is_fiber_end(walk->space, frame->pc);
        add_frame(walk, stack,
                  ends_fiber || (rules && rules->is_signal_frame) ? frame->pc : address_of(frame));
        if (ends_fiber)
            return WALK_WHOLE;
    }
    return WALK_LOST;
}

/* A value of rbp that leads to the end of the stack. */
struct guess {
    uintptr_t rbp, stack_end;
    enum call_fit fit;
    unsigned doubts; /* frames further up that their caller did not call, as after a tail call */
};

static bool try_guess(struct walk *walk, struct frame_state frame, struct guess *guess)
{
    set_register(&frame, X86_64_RBP, guess->rbp);
    for (enum walk_end end = WALK_GOES_ON; end == WALK_GOES_ON;) {
        struct code_place place = address_space_guess(walk->space, address_of(&frame));
        const struct unwind_rules *rules = unwind_rules_at(place.file, place.address);
        if (!rules || walk->steps_left-- <= 0)
            return false;
        bool hangs_on_rbp = rules->cfa.base == X86_64_RBP && !frame.is_interrupted;
        const struct frame_shape *shape = hangs_on_rbp ? frame_shape_at(place) : NULL;
        uintptr_t size = frame.registers[X86_64_RBP] - frame.registers[X86_64_RSP];
        if (shape && size < shape->least_size)
            return false;
        guess->stack_end = MAX(guess->stack_end, frame.registers[X86_64_RSP]);
        end = step_to_caller(walk, rules, &frame);
        /* Elsewhere a return address of 0 ends a stack too, but zeros are everywhere. */
        if (rules->is_outermost || (end == WALK_GOES_ON && is_fiber_end(walk->space, frame.pc)))
            return true;
        if (shape)
            guess->doubts +=
                (shape->is_fixed && size != shape->least_size) +
                (fit_of_return(walk->space, frame.pc, shape->function) >= CALLS_ANOTHER);
    }
    return false;
}

/* Unused memory in the frame holds return addresses of calls that are over, so the nearest one may
 * be wrong. Returns 0 if none leads anywhere. */
static uintptr_t search_for_rbp(struct walk *walk, const struct frame_state *frame,
                                struct code_place function, uintptr_t lowest)
{
    struct stack_copy memory = {.thread = walk->memory.thread};
    struct guess best = {.fit = NO_CALL, .stack_end = lowest + MAX_SEARCHED_BYTES};
    uintptr_t value = 0;
    for (uintptr_t at = lowest; at <= best.stack_end && (best.fit != CALLS_IT || best.doubts) &&
                                stack_word(&memory, at + X86_64_WORD, &value);
         at += X86_64_WORD) {
        struct guess guess = {at, .fit = fit_of_return(walk->space, value, function)};
        bool may_be_better = guess.fit < best.fit || (guess.fit == best.fit && best.doubts);
        if (may_be_better && try_guess(walk, *frame, &guess) &&
            (guess.fit < best.fit || guess.doubts < best.doubts))
            best = guess;
    }
    return best.rbp;
}

static uintptr_t find_rbp(struct walk *walk, const struct frame_state *frame)
{
    struct code_place place = address_space_guess(walk->space, address_of(frame));
    if (!place.file)
        return 0;
    const struct frame_shape *shape = frame_shape_at(place);
    uintptr_t lowest = frame->registers[X86_64_RSP] + shape->least_size, value = 0;
    if (!stack_word(&walk->memory, lowest + X86_64_WORD, &value))
        return 0;
    /* The caller may be in a library that is new. */
    if (shape->is_fixed)
        address_space_find(walk->space, value);
    if (shape->is_fixed && fit_of_return(walk->space, value, shape->function) != NO_CALL)
        return lowest;
    uintptr_t rbp = search_for_rbp(walk, frame, shape->function, lowest);
    if (!rbp)
        address_space_doubt(walk->space);
    return rbp;
}

static void begin_on_x86_64(struct walk *walk, const struct blocked_call *call,
                            struct frame_state *frame, struct short_stack *stack)
{
    /* vfork keeps its return address in one of these. */
    static const uint8_t ARGUMENT_REGISTERS[SYSTEM_CALL_ARGUMENTS] = {5, 4, 1, 10, 8, 9};
    if (call->number == NO_SYSTEM_CALL)
        return;
    for (size_t i = 0; i < SYSTEM_CALL_ARGUMENTS; i++)
        set_register(frame, ARGUMENT_REGISTERS[i], call->arguments[i]);
    /* glibc's clone has no unwind data around its system call, and nothing on the stack. */
    uintptr_t top = 0;
    if (!rules_for(walk->space, address_of(frame)) && stack_word(&walk->memory, call->sp, &top) &&
        fit_of_return(walk->space, top, (struct code_place){0}) != NO_CALL) {
        frame->pc = top;
        frame->registers[X86_64_RSP] += sizeof top;
        add_frame(walk, stack, address_of(frame));
    }
}

void walk_blocked_thread(struct address_space *space, const struct blocked_call *call,
                         struct address_range hidden, struct short_stack *stack)
{
    struct frame_state frame = {call->pc, .is_interrupted = call->number == NO_SYSTEM_CALL};
    const struct code_file *file = address_space_find(space, address_of(&frame)).file;
    unsigned machine = file ? file->machine : EM_NONE;
    struct walk walk = {
        space,    hidden, {.thread = space->reader.thread}, machine, sp_register_of(machine),
        MAX_STEPS};
    short_stack_clear(stack, false);
    add_frame(&walk, stack, address_of(&frame));
    enum walk_end end = WALK_LOST;
    if (walk.sp_register != BASE_UNKNOWN) {
        set_register(&frame, walk.sp_register, call->sp);
        if (machine == EM_X86_64)
            begin_on_x86_64(&walk, call, &frame, stack);
        end = add_callers(&walk, &frame, stack);
    }
    uintptr_t rbp = end == WALK_NEEDS_RBP ? find_rbp(&walk, &frame) : 0;
    if (rbp) {
        set_register(&frame, X86_64_RBP, rbp);
        end = add_callers(&walk, &frame, stack);
    }
    if (end != WALK_WHOLE || !stack->depth)
        stack->frames[stack->depth++] = STACK_TRUNCATED;
}

bool is_outermost_frame(struct address_space *space, uintptr_t address)
{
    const struct unwind_rules *rules = rules_for(space, address);
    return (rules && rules->is_outermost) || is_fiber_end(space, address);
}
