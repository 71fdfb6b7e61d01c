/* The wall clocks through the vDSO, for paths that cannot afford a system call. */
#ifndef GMON2_CHEAP_CLOCK_H
#define GMON2_CHEAP_CLOCK_H

#include "compiler.h"
#include "kernel.h"

extern HIDDEN bool has_cheap_clock;

/* Once, when the runtime is loaded. */
void cheap_clock_prepare(void);

/* In nanoseconds. Something like faketime can make it jump or run backwards. */
static inline uint64_t cheap_clock(clockid_t clock)
{
    if (!has_cheap_clock)
        return kernel_clock(clock);
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

#endif
