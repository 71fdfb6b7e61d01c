#ifndef GMON2_SIGNAL_FRAME_H
#define GMON2_SIGNAL_FRAME_H

#include <signal.h>
#include <stdint.h>

/* What a handler's third argument points to. It is no ucontext_t. */
struct sparc_signal_frame {
    siginfo_t info;
    uint64_t globals[8], outs[8];
    uint64_t state, pc, next_pc, y_and_magic;
    void *float_state;
    stack_t stack;
    uint64_t mask;
};

#endif
