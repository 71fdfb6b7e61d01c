#include "unwind.h"

#include "cache.h"
#include "evidence.h"
#include "fde.h"
#include "guess.h"
#include "known_code.h"
#include "modules.h"
#include "os/loader.h"
#include "short_stack.h"
#include "step.h"
#include "stub_origin.h"

/* Each frame earns enough to test one more page. */
enum { WORK_PER_WALK = 100000, WORK_PER_FRAME = 40 };

/* The call in _start lies within this many bytes of its beginning, on every target. */
enum { ENTRY_CODE_SIZE = 64 };

static bool decode_rules(struct unwinder *unwinder, uintptr_t address)
{
    struct checked_memory *memory = &unwinder->memory;
    struct frame_rules *rules = &unwinder->workspace.current;
    struct frame_index index;
    struct fde fde;
    if (!ARCH_READS_EH_FRAME || !module_index_for(memory, address, &index) ||
        !fde_parse(memory, frame_index_find(memory, &index, address), &fde) ||
        address - fde.code_start >= fde.code_size ||
        !frame_rules_decode(&unwinder->workspace, &fde, address))
        return false;
    frame_rules_place_sp(rules);
    return true;
}

static void lead_nowhere(struct frame_rules *rules)
{
    frame_rules_reset(rules, NO_REGISTER, ARCH_RETURN_REGISTER, false);
    rules->is_inferred = true;
}

static void infer_rules(struct unwinder *unwinder, const struct frame *frame)
{
    struct frame_rules *rules = &unwinder->workspace.current;
    if (!frame->interrupted && frame_address(frame) - executable_entry < ENTRY_CODE_SIZE) {
        frame_rules_reset(rules, ARCH_SP_REGISTER, ARCH_RETURN_REGISTER, false);
        frame_rules_set(rules, ARCH_RETURN_REGISTER, RULE_UNDEFINED, 0);
    } else if (!arch_infer_rules(&unwinder->search, frame, &unwinder->memory, rules)) {
        lead_nowhere(rules); /* in the cache, that spares the next walk the search */
    }
}

/* Leaves the frame's rules in the workspace. False if its PC is no place to return to. */
static bool find_rules(struct unwinder *unwinder, const struct frame *frame)
{
    struct checked_memory *memory = &unwinder->memory;
    struct frame_rules *rules = &unwinder->workspace.current;
    uintptr_t address = frame_address(frame);
    if (address == unwinder->address_of_rules && address) /* recursion */
        return true;
    unwinder->address_of_rules = 0;
    uint32_t stamp = rules_cache_stamp(memory, address);
    if (!rules_cache_find(stamp, address, rules)) {
        if (!decode_rules(unwinder, address)) {
            if (known_code_rules(frame, memory, rules))
                return true;
            if (!frame->interrupted && !frame_follows_call(frame, memory))
                return false;
            infer_rules(unwinder, frame);
        }
        if (memory->work_left >= 0) /* else a search may have been cut short */
            rules_cache_store(stamp, address, rules);
    }
    unwinder->address_of_rules = address;
    return true;
}

/* Finds the rules of a caller that unwind data does not vouch for, if it can be one. */
static bool accept_doubtful(struct unwinder *unwinder, const struct frame *caller)
{
    const struct frame_rules *rules = &unwinder->workspace.current;
    /* Rules are inferred only for a PC that follows a call. */
    return find_rules(unwinder, caller) &&
           (caller->interrupted || rules->is_trampoline || rules->is_inferred ||
            frame_follows_call(caller, &unwinder->memory));
}

/* By the rules in the workspace, which it replaces with the caller's. */
static enum step follow_rules(struct unwinder *unwinder, const struct frame *callee,
                              struct frame *caller)
{
    const struct frame_rules *rules = &unwinder->workspace.current;
    bool is_doubtful = rules->is_inferred || callee->trust != FRAME_CERTAIN;
    frame_copy(caller, callee);
    enum step step = step_by_rules(callee, rules, &unwinder->memory, caller);
    if (step != STEP_TAKEN)
        return step;
    bool is_caller = is_doubtful ? accept_doubtful(unwinder, caller) : find_rules(unwinder, caller);
    return is_caller ? STEP_TAKEN : STEP_FAILED;
}

/* Looks among the guesses for one whose call is seen to enter the callee. */
static enum step step_by_proven_guess(struct unwinder *unwinder, const struct frame *callee,
                                      struct frame *caller)
{
    struct checked_memory *memory = &unwinder->memory;
    uintptr_t frame_end = UINTPTR_MAX;
    for (unsigned number = 0; number < GUESS_COUNT; number++) {
        frame_copy(caller, callee);
        if (!guess_caller(caller, memory, number))
            continue;
        if (caller->return_slot >= frame_end)
            break;
        if (call_enters(caller, callee, memory) && accept_doubtful(unwinder, caller))
            return number != GUESS_FRAME_POINTER && may_skip_a_caller(caller, callee, memory)
                       ? STEP_GUESSED
                       : STEP_TAKEN;
        if (number == GUESS_FRAME_POINTER)
            frame_end = caller->return_slot;
    }
    return STEP_FAILED;
}

/* Java's interpreter pushes a return address and jumps. Its frames count if the chain that they are
 * part of comes to a real call. */
static bool accept_in_chain(struct unwinder *unwinder, const struct frame *caller)
{
    uintptr_t pc = caller->registers[ARCH_PC_REGISTER];
    if (module_holds(pc) || !checked_readable(&unwinder->memory, pc))
        return false;
    if (caller->return_slot >= unwinder->chain_end &&
        !(unwinder->chain_end = next_call_in_chain(caller, &unwinder->memory)))
        return false;
    unwinder->address_of_rules = 0;
    lead_nowhere(&unwinder->workspace.current);
    return true;
}

static enum step step_by_guess(struct unwinder *unwinder, const struct frame *callee,
                               struct frame *caller)
{
    struct checked_memory *memory = &unwinder->memory;
    bool is_generated = !module_holds(frame_address(callee));
    if (ARCH_KNOWS_CALL_TARGETS && !is_generated) {
        enum step step = step_by_proven_guess(unwinder, callee, caller);
        if (step != STEP_FAILED)
            return step;
    }
    for (unsigned number = 0; number < GUESS_COUNT; number++) {
        frame_copy(caller, callee);
        if (guess_caller(caller, memory, number) &&
            (accept_doubtful(unwinder, caller) ||
             (is_generated && number == GUESS_FRAME_POINTER && accept_in_chain(unwinder, caller))))
            return number != GUESS_FRAME_POINTER || may_skip_a_caller(caller, callee, memory)
                       ? STEP_GUESSED
                       : STEP_TAKEN;
    }
    return frame_ends_back_chain(callee, memory) ? STEP_NO_CALLER : STEP_FAILED;
}

/* Also finds the caller's rules. */
static enum step step_to_caller(struct unwinder *unwinder, const struct frame *callee,
                                struct frame *caller)
{
    bool has_data = !unwinder->workspace.current.is_inferred;
    enum step step = follow_rules(unwinder, callee, caller);
    if (step != STEP_FAILED || (has_data && callee->trust == FRAME_CERTAIN && !callee->interrupted))
        return step;
    /* The unwind data of assembly is often right at its calls and wrong between them. */
    if (has_data && callee->interrupted) {
        unwinder->address_of_rules = 0;
        infer_rules(unwinder, callee);
        if (follow_rules(unwinder, callee, caller) == STEP_TAKEN)
            return STEP_TAKEN;
    }
    return step_by_guess(unwinder, callee, caller);
}

static void begin_walk(struct unwinder *unwinder, const char *signal_context)
{
    struct frame *frame = &unwinder->frames[0];
    arch_before_walk();
    checked_begin(&unwinder->memory, WORK_PER_WALK);
    for (unsigned number = 0; number < ARCH_REGISTER_COUNT; number++)
        frame->registers[number] =
            *(const rules_word *)(signal_context + arch_context_offset(number));
    frame->known = UINT64_MAX;
    frame->saved = 0;
    frame->return_slot = 0;
    frame->vector_length = arch_vector_length(signal_context);
    frame->trust = FRAME_CERTAIN;
    frame_mark_interrupted(frame, &unwinder->memory);
    unwinder->address_of_rules = unwinder->chain_end = 0;
    find_rules(unwinder, frame);
}

enum unwind_end unwind_from_signal(struct unwinder *unwinder, const void *signal_context,
                                   unwind_visitor *visit, void *closure)
{
    if (!visit(closure, address_behind_stub(arch_signal_pc(signal_context))))
        return UNWIND_STOPPED;
    begin_walk(unwinder, signal_context);
    for (unsigned depth = 1; depth < UNWIND_MAX_FRAMES; depth++) {
        struct frame *caller = &unwinder->frames[depth % 2];
        enum step step = step_to_caller(unwinder, &unwinder->frames[(depth - 1) % 2], caller);
        if (step == STEP_NO_CALLER)
            return UNWIND_OUTERMOST;
        if (step == STEP_FAILED || !checked_spend(&unwinder->memory, 0))
            break;
        unwinder->memory.work_left += WORK_PER_FRAME;
        unwinder->return_slot = caller->return_slot;
        if (step == STEP_GUESSED && !visit(closure, STACK_GUESSED))
            return UNWIND_STOPPED;
        /* A trampoline has made no call: the byte before it belongs to some other function. */
        bool is_trampoline = unwinder->workspace.current.is_trampoline;
        if (!visit(closure,
                   is_trampoline ? caller->registers[ARCH_PC_REGISTER] : frame_address(caller)))
            return UNWIND_STOPPED;
    }
    return UNWIND_LOST;
}
