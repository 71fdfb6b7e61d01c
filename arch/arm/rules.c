/* Chooses between unwind data and the code itself. C has no unwind data here unless asked for. */
#include "exidx.h"
#include "follow.h"
#include "unwind/epilogue.h"
#include "unwind/modules.h"

#include <elf.h>

static bool rules_from_data(const struct frame *frame, struct checked_memory *memory,
                            struct frame_rules *rules)
{
    uintptr_t address = frame_address(frame);
    return exidx_rules(memory, module_segment(memory, address, PT_ARM_EXIDX), address, rules);
}

/* The nearest push of lr before the PC, other than for a hook. */
static bool rules_from_prologue(const struct frame *frame, struct checked_memory *memory,
                                struct frame_rules *rules)
{
    enum { LONGEST_FUNCTION = 4096 };
    uintptr_t pc = frame->registers[ARCH_PC_REGISTER], size = frame->mode ? 2 : 4;
    for (uintptr_t at = pc - size; pc - at <= LONGEST_FUNCTION; at -= size) {
        uint64_t word;
        if (!checked_spend(memory, 1) || !checked_read(memory, at, 4, &word))
            break;
        bool pushes_lr = frame->mode
                             ? (word & 0xff00) == 0xb500 || (word & 0xe000ffff) == 0x4000e92d
                             : (word & 0xffffe000) == 0xe92d4000 || word == 0xe52de004;
        if (pushes_lr && !hook_call_size(memory, at, frame->mode))
            return prologue_rules(frame, at, memory, rules);
    }
    return false;
}

bool arm_rules(struct epilogue_search *search, const struct frame *frame,
               struct checked_memory *memory, struct frame_rules *rules)
{
    struct path path = epilogue_start(frame, memory);
    unsigned push_size = frame->mode ? 2 : 4;
    uintptr_t push = path.pc - push_size - (frame->interrupted ? 0 : 4);
    unsigned size = hook_call_size(memory, push, frame->mode);
    if (size) {
        path.pc = push + size;
        path.highest_call = INT32_MIN;
        path_pop(&path, ARCH_RETURN_REGISTER);
    } else if (!frame->interrupted && rules_from_data(frame, memory, rules)) {
        return true;
    }
    return epilogue_search(search, &path, memory, rules) ||
           (frame->interrupted && rules_from_data(frame, memory, rules)) ||
           rules_from_prologue(frame, memory, rules);
}
