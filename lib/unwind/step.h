/* Goes from a frame to its caller by rules. */
#ifndef GMON2_UNWIND_STEP_H
#define GMON2_UNWIND_STEP_H

#include "frame.h"
#include "rules.h"

enum step {
    STEP_TAKEN,
    STEP_GUESSED, /* taken, but perhaps to the wrong frame */
    STEP_NO_CALLER,
    STEP_FAILED
};

/* The caller's frame comes in as a copy of the callee's. */
enum step step_by_rules(const struct frame *callee, const struct frame_rules *rules,
                        struct checked_memory *memory, struct frame *caller);

/* Completes a frame whose registers came from a signal context. */
void frame_mark_interrupted(struct frame *frame, struct checked_memory *memory);

#endif
