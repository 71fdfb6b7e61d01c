#ifndef SPEND_H
#define SPEND_H

#include "load.h"

/* Repeats a statement for at least so long, and prints the function's name and the seconds it used.
 * A batch should span several ticks: on a crowded core, a thread that keeps reading its CPU clock
 * is preempted between them, and the timer seldom finds it running. */
#define SPEND_MS(duration, batch, statement)                                                       \
    do {                                                                                           \
        double began = thread_cpu_ms();                                                            \
        while (thread_cpu_ms() - began < (duration))                                               \
            for (long i = 0; i < (batch); i++)                                                     \
                statement; /* NOLINT(bugprone-macro-parentheses) */                                \
        printf("%s %f\n", __func__, (thread_cpu_ms() - began) / 1000);                             \
    } while (0)

#endif
