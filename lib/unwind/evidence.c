#include "evidence.h"

#include "epilogue.h"
#include "guess.h"
#include "modules.h"

enum { WORD = sizeof(uintptr_t), LONGEST_FUNCTION = 1 << 16, MOST_STEPS = 1000, MOST_WORDS = 256 };

/* Only forwards, and by every branch that does not overshoot, so that early returns are passed. */
static bool code_reaches(uintptr_t start, const struct frame *frame, struct checked_memory *memory)
{
    uintptr_t goal = frame->registers[ARCH_PC_REGISTER];
    struct path path = epilogue_start(frame, memory);
    path.pc = start;
    for (int steps = MOST_STEPS; path.pc < goal && steps && checked_spend(memory, 1); steps--) {
        struct flow flow = arch_follow_instruction(&path, memory);
        if (flow.destination >= path.pc && flow.destination <= goal)
            path.pc = flow.destination;
        else if (flow.kind == FLOW_JUMP || flow.kind == FLOW_EXIT || flow.kind == FLOW_DEAD_END)
            return false;
    }
    return path.pc == goal;
}

bool call_enters(const struct frame *caller, const struct frame *callee,
                 struct checked_memory *memory)
{
    uintptr_t pc = caller->registers[ARCH_PC_REGISTER];
    uintptr_t target = module_holds_code(memory, pc) ? arch_call_target(pc, memory) : 0;
    return target && callee->registers[ARCH_PC_REGISTER] - target < LONGEST_FUNCTION &&
           module_holds_code(memory, target) && code_reaches(target, callee, memory);
}

static bool is_return_address(uintptr_t word, struct checked_memory *memory)
{
    struct frame frame;
    frame.known = frame.saved = 0;
    frame_return_to(&frame, word);
    return module_holds_code(memory, frame.registers[ARCH_PC_REGISTER]) &&
           frame_follows_call(&frame, memory);
}

bool may_skip_a_caller(const struct frame *caller, const struct frame *callee,
                       struct checked_memory *memory)
{
    uintptr_t word, slot = callee->registers[ARCH_SP_REGISTER];
    if (ARCH_CALL_PUSHES == 0 && callee->interrupted &&
        frame_register(callee, memory, ARCH_RETURN_REGISTER, &word) &&
        arch_return_address(word) != caller->registers[ARCH_PC_REGISTER])
        return true;
    /* A function that calls must join the chain of SPs. */
    if (ARCH_BACK_CHAIN_TO_RETURN != 0)
        return false;
    if (caller->return_slot - slot > (uintptr_t)MOST_WORDS * WORD)
        return true;
    for (; slot < caller->return_slot; slot += WORD)
        if (!checked_word(memory, slot, &word) || is_return_address(word, memory))
            return true;
    return false;
}
