/* Tells which of this thread's stack frames a jump has left. */
#ifndef GMON2_FRAMES_H
#define GMON2_FRAMES_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the thread is on its signal stack, and the frame is not. */
bool frame_is_interrupted(uintptr_t frame);

/* The reverse. Such a frame is gone, even if it lies above the stack pointer. */
bool frame_is_on_idle_signal_stack(uintptr_t frame);

/* Whether a frame is gone, now that the stack pointer is at `current`. */
static inline bool frame_was_left(uintptr_t frame, uintptr_t current)
{
    return frame < current && !frame_is_interrupted(frame);
}

#endif
