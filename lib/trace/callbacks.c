#include "callbacks.h"

#include "frames.h"
#include "probes.h"
#include "record/recorder.h"

struct delivery {
    enum trace_event event;
    uintptr_t first, second;
};

static THREAD_LOCAL struct callback_state *own_state;

static void leave_callbacks(struct callback_state *state)
{
    atomic_store_explicit(&state->running, NULL, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    state->frame = 0;
}

void callback_state_reset(struct callback_state *state)
{
    leave_callbacks(state);
    state->has_ended = false;
}

void callbacks_attach(struct callback_state *state)
{
    own_state = state;
}

static void call(const struct listener *listener, const struct delivery *delivery)
{
    const struct gmon2_callbacks *to = &listener->callbacks;
    enum trace_event event = delivery->event;
    if (event == TRACE_FUNCTION_ENTRY && to->function_entry)
        to->function_entry(listener->data, delivery->first, delivery->second);
    else if (event == TRACE_FUNCTION_EXIT && to->function_exit)
        to->function_exit(listener->data, delivery->first, delivery->second);
    else if (event == TRACE_BASIC_BLOCK && to->basic_block)
        to->basic_block(listener->data, delivery->first);
    else if (event == TRACE_THREAD_START && to->thread_start)
        to->thread_start(listener->data);
    else if (event == TRACE_THREAD_END && to->thread_end)
        to->thread_end(listener->data);
}

static void deliver(void *delivery)
{
    struct callback_state *state = own_state;
    int saved_errno = errno;
    state->frame = FRAME_ADDRESS;
    for (const struct listener *listener = listeners; listener < listeners + listeners_used;
         listener++) {
        if (!listener_is_added(listener))
            continue;
        state->running = listener;
        if (listener_is_added(listener))
            call(listener, delivery);
    }
    leave_callbacks(state);
    errno = saved_errno;
}

static bool lies_within_callback(uintptr_t frame, uintptr_t callback_frame)
{
    /* The signal that ended a callback took more of the callback's stack than this. */
    enum { SURELY_SAME_STACK = 1024 };
    if (frame >= callback_frame)
        return frame_is_interrupted(callback_frame);
    return callback_frame - frame < SURELY_SAME_STACK ||
           !frame_is_on_idle_signal_stack(callback_frame);
}

bool callbacks_are_running(uintptr_t frame)
{
    struct callback_state *state = own_state;
    if (!state || !state->frame)
        return false;
    if (lies_within_callback(frame, state->frame))
        return true;
    /* A signal handler has jumped out of the callback that it interrupted. */
    leave_callbacks(state);
    return false;
}

void callbacks_run(enum trace_event event, uintptr_t first, uintptr_t second)
{
    /* For the program, recording is off. */
    if (gate_is_lent && event != TRACE_THREAD_START && event != TRACE_THREAD_END)
        return;
    if (has_listener(event) && own_state && !own_state->has_ended &&
        !callbacks_are_running(FRAME_ADDRESS))
        arch_call_saving_vectors(deliver, &(struct delivery){event, first, second});
}

void trace_thread_start(void)
{
    PROBE(thread_start, this_recorder->thread_id);
    callbacks_run(TRACE_THREAD_START, 0, 0);
}

void callbacks_abandon(void)
{
    if (own_state)
        leave_callbacks(own_state);
}

void trace_thread_end(void)
{
    callbacks_abandon();
    callbacks_run(TRACE_THREAD_END, 0, 0);
    own_state->has_ended = true;
    PROBE(thread_end, this_recorder->thread_id);
}
