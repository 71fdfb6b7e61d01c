/* What tracing keeps for each thread. */
#ifndef GMON2_THREAD_TRACE_H
#define GMON2_THREAD_TRACE_H

#include "callbacks.h"
#include "shadow_stack.h"

/* All zero at first. */
struct thread_trace {
    struct callback_state callbacks;
    struct shadow_stack shadow_stack;
};

/* For the next thread, once the last has gone. */
static inline void thread_trace_reset(struct thread_trace *trace)
{
    callback_state_reset(&trace->callbacks);
    shadow_stack_empty(&trace->shadow_stack);
}

#endif
