/* Work of a known size, for the test programs. */
#ifndef LOAD_H
#define LOAD_H

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

PART_OF_CALLER double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

PART_OF_CALLER double thread_cpu_ms(void)
{
    return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

struct cpu_budget {
    double cpu_end, earliest_wall_end;
};

/* Reads the CPU clock only when the time may be up. Each reading lets the kernel end the thread's
 * slice between two ticks, and on a crowded core a thread that polls it can miss most ticks. */
PART_OF_CALLER int has_time_left(struct cpu_budget *budget)
{
    double now = clock_ms(CLOCK_MONOTONIC);
    if (now < budget->earliest_wall_end)
        return 1;
    double left = budget->cpu_end - thread_cpu_ms();
    budget->earliest_wall_end = now + left;
    return left > 0;
}

/* The head of a `for` loop that runs until the thread has used that much CPU time. */
#define CPU_MS(duration)                                                                           \
    struct cpu_budget budget = {thread_cpu_ms() + (duration), 0};                                  \
    has_time_left(&budget);

PART_OF_CALLER void spin_ms(double duration)
{
    for (CPU_MS(duration))
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("");
}

#define SPINNING_FUNCTION(name, duration)                                                          \
    DISTINCT void name(void)                                                                       \
    {                                                                                              \
        spin_ms(duration);                                                                         \
    }

PART_OF_CALLER pthread_t start_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

PART_OF_CALLER void *join_thread(pthread_t thread)
{
    void *result;
    REQUIRE(pthread_join(thread, &result) == 0);
    return result;
}

/* One program serves several tests: its first argument names the SCENARIO that main runs. */
__attribute__((unused)) static void (*chosen_scenario)(void);
__attribute__((unused)) static char **scenario_arguments;

#define SCENARIO(name)                                                                             \
    DISTINCT void name(void);                                                                      \
    UNPROFILED __attribute__((constructor)) static void offer_##name(int count, char **words)      \
    {                                                                                              \
        if (count > 1 && strcmp(words[1], #name) == 0) {                                           \
            chosen_scenario = name;                                                                \
            scenario_arguments = words + 2;                                                        \
        }                                                                                          \
    }                                                                                              \
    void name(void)

PART_OF_CALLER long number_argument(int index)
{
    return strtol(scenario_arguments[index], NULL, 10);
}

#define SCENARIO_MAIN                                                                              \
    int main(void)                                                                                 \
    {                                                                                              \
        REQUIRE(chosen_scenario);                                                                  \
        chosen_scenario();                                                                         \
        return 0;                                                                                  \
    }

#endif
