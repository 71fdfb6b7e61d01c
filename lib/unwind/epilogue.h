/* Rules for code without unwind data. Its instructions are followed from the PC to one of the
 * function's exits, and show on the way how it leaves its frame. */
#ifndef GMON2_UNWIND_EPILOGUE_H
#define GMON2_UNWIND_EPILOGUE_H

#include "frame.h"
#include "path.h"
#include "rules.h"

enum { MOST_WAITING = 160, MOST_STATES = 10, SEEN_BITS = 8192 };

/* Working memory, too large for a signal stack. It holds the branches that are still to be
 * followed, most of which share their state with the one before. */
struct epilogue_search {
    struct path states[MOST_STATES];
    int32_t distances[MOST_WAITING]; /* from the PC of the state */
    uint8_t state_numbers[MOST_WAITING];
    unsigned waiting;
    struct path after_switch; /* the last resort, unless its PC is 0 */
    uintptr_t seen[SEEN_BITS / 8 / sizeof(uintptr_t)];
};

/* The search, unless the port names a function of its own. */
bool arch_infer_rules(struct epilogue_search *search, const struct frame *frame,
                      struct checked_memory *memory, struct frame_rules *rules);

/* The search in two steps, for a port that knows more about the start. */
struct path epilogue_start(const struct frame *frame, struct checked_memory *memory);
bool epilogue_search(struct epilogue_search *search, const struct path *start,
                     struct checked_memory *memory, struct frame_rules *rules);

/* For a function that shows no exit: follows its prologue instead, from a start that the port has
 * found. */
bool prologue_rules(const struct frame *frame, uintptr_t start, struct checked_memory *memory,
                    struct frame_rules *rules);

#endif
