/* Work of a known size, for the test programs. */
#ifndef LOAD_H
#define LOAD_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A function that stays one function, under its own name, at every optimisation level. */
#ifdef __clang__
#define DISTINCT __attribute__((noinline))
#else
#define DISTINCT __attribute__((noipa))
#endif
#define UNPROFILED __attribute__((no_instrument_function))
#define PART_OF_CALLER static inline __attribute__((always_inline, no_instrument_function))

#define EMPTY_FUNCTION(name)                                                                       \
    DISTINCT void name(void)                                                                       \
    {                                                                                              \
        __asm__ volatile("");                                                                      \
    }

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            exit(99);                                                                              \
        }                                                                                          \
    } while (0)

PART_OF_CALLER void call_times(void (*function)(void), long times)
{
    for (long i = 0; i < times; i++)
        function();
    __asm__ volatile("");
}

PART_OF_CALLER double thread_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

PART_OF_CALLER void spin_ms(double duration)
{
    double deadline = thread_cpu_ms() + duration;
    while (thread_cpu_ms() < deadline)
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("");
}

#endif
