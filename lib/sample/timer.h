/* A POSIX timer on one thread's CPU clock, and that thread's tick-based clocks. */
#ifndef GMON2_TIMER_H
#define GMON2_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum timer_kind {
    TIMER_EVERY_TICK, /* at each kernel tick that finds the thread running */
    TIMER_ONCE,       /* at the next such tick */
};

/* Returns the timer, or a negative errno. */
int timer_start(pid_t thread_id, int signal, enum timer_kind kind);
void timer_stop(int timer);

bool timer_sent(const siginfo_t *info, enum timer_kind kind);

/* The calling thread's CPU time in nanoseconds, as the kernel's ticks have counted it. */
struct ticked_time {
    uint64_t user, system;
};
struct ticked_time ticked_time_now(void);

uint64_t tick_nanoseconds(void);

#endif
