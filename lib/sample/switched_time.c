#include "switched_time.h"

#include "os/cheap_clock.h"
#include "os/numbers_file.h"
#include "record/recorder.h"
#include "timer.h"

/* Keeps the cost for a loop that does nothing but switch under 1%. */
enum { MOST_TIMED_SWITCHES = 4096 };

enum { WHOLE_SHARE = 1024 };

THREAD_LOCAL unsigned switches_to_time;

/* A sample that interrupts an update can misplace one span, which an estimate can bear. */
static THREAD_LOCAL struct {
    uint64_t last_switch;
    int64_t off, on;
    uint64_t asleep; /* the wall clock less the time that the thread ran or waited for a core */
} wall;

static void end_span(uint64_t now)
{
    int64_t span = now - wall.last_switch;
    *(records_this_thread() ? &wall.on : &wall.off) += span;
    wall.last_switch = now;
}

void switched_time_note(void)
{
    /* The coarse clock is enough: a thread that loses its core is away for whole ticks. */
    uint64_t now = cheap_clock(CLOCK_MONOTONIC_COARSE);
    switches_to_time--;
    end_span(now);
}

void switched_time_start(uint64_t cpu_time)
{
    switched_time_begin_gap();
    wall.asleep = wall.last_switch - cpu_time;
}

void switched_time_begin_gap(void)
{
    wall.last_switch = kernel_clock(CLOCK_MONOTONIC_COARSE);
    wall.on = wall.off = 0;
    switches_to_time = has_cheap_clock ? MOST_TIMED_SWITCHES : 0;
}

/* Since this was last asked, which is at least as long ago as the gap's start. */
static bool slept_more_than(int64_t time, uint64_t now)
{
    uint64_t running_and_waiting[2];
    if (!numbers_file_read("/proc/thread-self/schedstat", running_and_waiting, 2))
        return true;
    uint64_t before = wall.asleep;
    wall.asleep = now - running_and_waiting[0] - running_and_waiting[1];
    return (int64_t)(wall.asleep - before) > time;
}

bool switched_time_divide(uint64_t cpu_time, uint64_t *recorded)
{
    if (switches_to_time == 0 || switches_to_time >= MOST_TIMED_SWITCHES)
        return false;
    uint64_t now = kernel_clock(CLOCK_MONOTONIC_COARSE);
    end_span(now);
    /* A span is negative if something like faketime has replaced libc's clock. */
    if (slept_more_than(cpu_time / 4 + tick_length, now) || wall.on < 0 || wall.off < 0 ||
        wall.on + wall.off == 0)
        return false;
    *recorded = cpu_time * ((uint64_t)wall.on * WHOLE_SHARE / (wall.on + wall.off)) / WHOLE_SHARE;
    return true;
}
