#include "conventions.h"

#include "arch.h"
#include "entry/hook.h"
#include "unwind/port.h"

#include <stdbool.h>

enum { LONGEST_PROLOGUE = 4096, NO_SLOT = -1, UNKNOWN_CALLER = 0 };

struct prologue {
    bool has_frame, passes_argument;
};

/* Reads backwards from the call of the hook. */
static struct prologue read_prologue(uintptr_t callee)
{
    bool copied = false;
    long frame_slot = NO_SLOT;
    for (uintptr_t back = 4; back < LONGEST_PROLOGUE; back += ARCH_INSTRUCTION_ALIGNMENT) {
        struct prologue_step step = arch_decode_prologue(callee - back);
        if (step.kind == STEP_ENDS_SEARCH)
            break;
        if (step.kind == STEP_COPIES_RETURN_ADDRESS)
            copied = true;
        if (step.kind == STEP_SETS_FRAME_POINTER)
            frame_slot = step.slot;
        if (step.kind == STEP_SAVES_RETURN_ADDRESS && (copied || step.slot == frame_slot))
            return (struct prologue){step.slot == frame_slot, copied};
    }
    return (struct prologue){.passes_argument = copied && frame_slot == NO_SLOT};
}

void hook_missed_either_way(uintptr_t argument, uintptr_t callee, const uintptr_t *frame_slot)
{
    struct prologue prologue = read_prologue(callee);
    uintptr_t caller = prologue.has_frame         ? arch_return_address(*frame_slot)
                       : prologue.passes_argument ? argument
                                                  : UNKNOWN_CALLER;
    bool is_argument = prologue.passes_argument && caller == argument;
    hook_missed(caller, is_argument ? callee : callee + FRAME_ARC_MARK);
}
