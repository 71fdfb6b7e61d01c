/* The kernel delivers the program's own carrier signals even while the program believes them
 * blocked. They wait here, as they would have waited in the kernel. */
#ifndef GMON2_HELD_H
#define GMON2_HELD_H

#include <signal.h>
#include <stdbool.h>

/* Lets other threads see whether this one would take a signal that was sent to the process. */
struct recipient {
    struct recipient *next;
    _Atomic pid_t thread_id; /* 0 between threads */
    _Atomic bool blocks;
};

/* Once for each. Calls must not overlap. */
void recipient_enlist(struct recipient *recipient);

void recipient_attach(struct recipient *recipient, pid_t thread_id);
void recipient_set_blocking(bool blocks);

/* In the handler of a thread that blocks the signal. */
void held_signal_keep(int number, const siginfo_t *info);

/* In the handler of one that does not. Returns whether *info is now a signal for the program. */
bool held_signal_resolve(siginfo_t *info);

bool held_signal_waits(void);
void held_signals_deliver(int number);
void held_signals_after_fork(void);

#endif
