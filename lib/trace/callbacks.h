/* The callbacks that the program has added with gmon2_add_hook. */
#ifndef GMON2_CALLBACKS_H
#define GMON2_CALLBACKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum trace_event {
    TRACE_FUNCTION_ENTRY,
    TRACE_FUNCTION_EXIT,
    TRACE_BASIC_BLOCK,
    TRACE_THREAD_START,
    TRACE_THREAD_END,
    TRACE_EVENT_COUNT
};

/* A thread's part. */
struct callback_state {
    /* The hook that it may be running, which is how a remover knows when to go on. */
    const struct hook *_Atomic running;
    uintptr_t frame; /* on the stack, above the callbacks; 0 outside them */
    bool has_ended;
};

void callback_state_reset(struct callback_state *state);

/* Until then this thread runs no callbacks. */
void callbacks_attach(struct callback_state *state);

/* A bit for each event that has a callback. */
extern _Atomic unsigned hooked_events;

static inline bool is_hooked(enum trace_event event)
{
    return atomic_load_explicit(&hooked_events, memory_order_relaxed) & 1U << event;
}

/* Keeps errno and the vector registers. Does nothing within a callback. */
void callbacks_run(enum trace_event event, uintptr_t first, uintptr_t second);

/* The thread is ending, perhaps by pthread_exit or cancellation within a callback. */
void callbacks_abandon(void);

/* Once at start-up. */
void callbacks_prepare(void);

/* The first and the last that probes and callbacks hear of this thread. */
void trace_thread_start(void);
void trace_thread_end(void);

#endif
