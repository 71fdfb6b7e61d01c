/* How a long gap between two of the timer's samples divides into time with recording on and off.
 *
 * On a crowded core a thread can miss hundreds of ticks in a row. Its next sample would give all of
 * that time to whichever state it happens to find. moncontrol may make no system call, so it cannot
 * read the thread's CPU clock. It reads the wall clock instead, through the vDSO. For a thread that
 * does not sleep, wall time divides about as CPU time does. */
#ifndef GMON2_SWITCHED_TIME_H
#define GMON2_SWITCHED_TIME_H

#include "os/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* How many more of this thread's switches are timed before its next sample. 0 beside perf. */
extern THREAD_LOCAL unsigned switches_to_time;

void switched_time_note(void);

/* For the thread that is about to switch recording on or off. */
static inline void switched_time_before_switch(void)
{
    if (switches_to_time)
        switched_time_note();
}

/* The rest is called with signals blocked. */

/* When the thread's timer starts. `cpu_time` is what the thread has used so far. */
void switched_time_start(uint64_t cpu_time);

/* At each sample. */
void switched_time_begin_gap(void);

/* Of the gap's `cpu_time`, the part with recording on. Returns false if that is not known: the
 * thread did not switch, switched too often, or slept. */
bool switched_time_divide(uint64_t cpu_time, uint64_t *recorded);

#endif
