/* Rules for code that often has no unwind data, but is known by its instructions: PLT stubs, the
 * end of clone, and the places that a signal handler and a fiber return to. */
#ifndef GMON2_UNWIND_KNOWN_CODE_H
#define GMON2_UNWIND_KNOWN_CODE_H

#include "frame.h"
#include "rules.h"

bool known_code_rules(const struct frame *frame, struct checked_memory *memory,
                      struct frame_rules *rules);

#endif
