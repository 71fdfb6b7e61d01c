#include "../generic/hit.h"
#include "../generic/conventions.h"

/* The last argument has the bits in which the slot's address differs from the SP. */
void hook_count_either_way(uintptr_t argument, uintptr_t callee, const uintptr_t *frame_slot,
                           uintptr_t difference)
{
    if (!hook_is_on() || count_known_arc(argument, callee))
        return;
    bool is_readable = difference < SMALLEST_PAGE && difference % sizeof *frame_slot == 0;
    if (!is_readable || !count_known_arc(*frame_slot, callee + FRAME_ARC_MARK))
        hook_missed_either_way(argument, callee, frame_slot);
}
