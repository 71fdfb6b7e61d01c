/* The runtime's life: preparing at load, starting, writing and stopping. */
#ifndef GMON2_RUNTIME_H
#define GMON2_RUNTIME_H

#include "os/lock.h"

enum runtime_state {
    RUNTIME_UNPREPARED,
    RUNTIME_ASIDE,   /* another runtime won the link, or a fuzzer runs the program */
    RUNTIME_DORMANT, /* waits for a hook, monstartup or moncontrol(1) */
    RUNTIME_RUNNING,
    RUNTIME_STOPPED, /* by _mcleanup; monstartup starts afresh */
    RUNTIME_ENDED,
};

extern _Atomic enum runtime_state runtime_state;

/* Guards the state's changes, the list of threads, snapshots and writing. */
extern struct lock runtime_lock;

static inline bool runtime_is_present(void)
{
    return runtime_state >= RUNTIME_DORMANT;
}

/* All that is not async-signal-safe, once. Called when the library is loaded, or by monstartup. */
void runtime_prepare(void);

/* Starts a dormant runtime. Async-signal-safe. */
void runtime_wake(bool record);

/* Also starts a stopped one afresh. */
void runtime_start(uintptr_t low, uintptr_t high);

#endif
