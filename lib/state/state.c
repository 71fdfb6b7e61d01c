#include "state.h"

FILE_BACKED _Atomic unsigned char hook_gate;

FILE_BACKED _Atomic enum runtime_state current_state;
static FILE_BACKED _Atomic bool has_given_up;

_Atomic unsigned open_windows;
_Atomic bool gate_is_lent;

/* What the program last asked for. It may have done so just as the gate was being lent. */
static _Atomic bool is_switched_on;

void state_stand_aside(void)
{
    current_state = RUNTIME_ASIDE;
}

void state_become_dormant(void)
{
    current_state = RUNTIME_DORMANT;
    hook_gate = GATE_WAKES;
}

void state_run(bool record)
{
    /* The gate goes first: a hook that sees the new state does not wait for the rest. */
    is_switched_on = record;
    gate_is_lent = open_windows && !record;
    hook_gate = (record || open_windows) && !has_given_up ? GATE_RECORDS : GATE_CLOSED;
    current_state = RUNTIME_RUNNING;
}

void state_stop(enum runtime_state next)
{
    current_state = next;
    is_switched_on = false;
    hook_gate = GATE_CLOSED;
}

void state_give_up(void)
{
    has_given_up = true;
    hook_gate = GATE_CLOSED;
}

bool state_has_given_up(void)
{
    return has_given_up;
}

void state_switch(bool on)
{
    if (on ? current_state != RUNTIME_RUNNING || has_given_up : gate_is_lent)
        return;
    atomic_store_explicit(&is_switched_on, on, memory_order_relaxed);
    atomic_store_explicit(&hook_gate, on ? GATE_RECORDS : GATE_CLOSED, memory_order_release);
}

void state_set_windows(unsigned windows)
{
    open_windows = windows;
    if (!windows && gate_is_lent) {
        hook_gate = GATE_CLOSED;
        if (is_switched_on) {
            state_return_gate();
            state_switch(true);
        }
    } else if (windows && hook_gate == GATE_CLOSED && current_state != RUNTIME_ENDED &&
               !has_given_up) {
        gate_is_lent = true;
        hook_gate = GATE_RECORDS;
    }
}

void state_return_gate(void)
{
    gate_is_lent = false;
}
