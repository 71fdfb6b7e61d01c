/* The runtime's state, and the switch that the hooks test. Only state.c changes either.
 *
 *   UNPREPARED --> DORMANT --> RUNNING --> ENDED
 *       |                       |   ^
 *       v                       v   |
 *     ASIDE                    STOPPED
 *
 * The first step is taken once, at load. Each later one comes with a reset or a last write, so its
 * caller holds the profile lock. */
#ifndef GMON2_STATE_H
#define GMON2_STATE_H

#include "os/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

enum runtime_state {
    RUNTIME_UNPREPARED,
    RUNTIME_ASIDE,   /* another runtime won the link, or a fuzzer runs the program */
    RUNTIME_DORMANT, /* waits for a hook, monstartup or moncontrol(1) */
    RUNTIME_RUNNING,
    RUNTIME_STOPPED, /* by _mcleanup; monstartup starts afresh */
    RUNTIME_ENDED,
};

extern HIDDEN _Atomic enum runtime_state current_state;

static inline enum runtime_state runtime_state(void)
{
    return current_state;
}

static inline bool runtime_is_present(void)
{
    return runtime_state() >= RUNTIME_DORMANT;
}

/* A hook returns at once if this is zero, and looks for its arc otherwise. */
extern HIDDEN _Atomic unsigned char hook_gate;

enum {
    GATE_CLOSED,
    GATE_RECORDS,
    GATE_WAKES, /* no thread has an arc yet, so the first hook misses, and starts the runtime */
};

static inline bool hook_gate_is_open(void)
{
    return atomic_load_explicit(&hook_gate, memory_order_relaxed) != GATE_CLOSED;
}

enum { MOST_WINDOWS = 4 };

/* A bit for each window that `gmon2 record` has open. */
extern HIDDEN _Atomic unsigned open_windows;

static inline bool window_is_open(unsigned window)
{
    return open_windows & 1U << window;
}

/* A window has opened the gate while the program had it closed. Until the program opens it itself,
 * nothing that is counted is its own: not even after the window, as a hook may be under way. */
extern HIDDEN _Atomic bool gate_is_lent;

/* For the process's own profile or for a window, which does not start a dormant runtime. */
static inline bool is_recording(void)
{
    unsigned char gate = hook_gate;
    return gate == GATE_RECORDS || (gate == GATE_WAKES && open_windows);
}

void state_stand_aside(void);
void state_become_dormant(void);

/* From DORMANT or STOPPED. */
void state_run(bool record);

/* From RUNNING, to STOPPED or ENDED. */
void state_stop(enum runtime_state next);

/* The runtime's memory is damaged: nothing more is recorded, whatever the state. */
void state_give_up(void);
bool state_has_given_up(void);

/* moncontrol. It takes no lock and makes no system call. */
void state_switch(bool on);

/* Both with the profile lock held. The first lends the gate or closes it again, as need be. */
void state_set_windows(unsigned windows);
void state_return_gate(void);

#endif
