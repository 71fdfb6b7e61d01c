/* CPU time of a known size, on a crowded machine too. */
#ifndef BURN_H
#define BURN_H

#include "load.h"

#include <string.h>

/* The calling thread's time as the kernel's ticks count it, which is all that the timer can see.
 * A thread that polls its precise clock is preempted between ticks, and the two drift apart. */
#define TICKED_THREAD_CLOCK ((clockid_t)-4)

PART_OF_CALLER long clock_ms(clockid_t clock)
{
    struct timespec now;
    REQUIRE(clock_gettime(clock, &now) == 0);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

PART_OF_CALLER long ticked_ms(void)
{
    return clock_ms(TICKED_THREAD_CLOCK);
}

PART_OF_CALLER void burn_ms(long duration)
{
    const char *sampler = getenv("GMON2_SAMPLER");
    int by_ticks = sampler && strcmp(sampler, "timer") == 0;
    clockid_t clock = by_ticks ? TICKED_THREAD_CLOCK : CLOCK_THREAD_CPUTIME_ID;
    for (long deadline = clock_ms(clock) + duration; clock_ms(clock) < deadline;)
        for (int i = 0; i < 1000000; i++)
            __asm__ volatile("");
}

#endif
