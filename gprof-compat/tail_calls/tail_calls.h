/* When main calls top and top jumps to leaf, leaf returns to main, so a profile has main as its
 * caller. These put top back, from the machine code. Doing so a second time changes nothing. */
#ifndef TAIL_CALLS_TAIL_CALLS_H
#define TAIL_CALLS_TAIL_CALLS_H

#include "symbols/symbolizer.h"

/* Gives each function that left by a jump its frame. It goes first, as it reads the recorded arcs.
 */
void restore_tail_frames(struct symbolizer *symbolizer);

/* Moves calls from the call instruction to the jump. No function's own count changes. */
void restore_tail_callers(struct symbolizer *symbolizer);

#endif
