/* Regions whose elapsed times are known, because the program sets the clock that times them. */
#include "process.h"

#include <gmon2.h>
#include <sys/prctl.h>

void advance_clock(long nanoseconds);

static void take(const char *region, long microseconds)
{
    gmon2_region_begin(region);
    advance_clock(microseconds * 1000);
    gmon2_region_end();
}

/* 1 to 1000 microseconds, in a scattered order, and one of 3 s. */
SCENARIO(spread)
{
    for (long i = 0; i < 1000; i++)
        take("request", 1 + i * 377 % 1000);
    take("request", 3000000);
}

SCENARIO(nested)
{
    for (int i = 0; i < 3; i++) {
        gmon2_region_begin("outer");
        take("a/b, in c", 10);
        take("a/b, in c", 10);
        take(NULL, 5);
        gmon2_region_end();
    }
    gmon2_region_begin("never ended");
}

static void *serve(void *microseconds)
{
    prctl(PR_SET_NAME, (long)microseconds == 100 ? "quick/one" : "slow");
    take("request", (long)microseconds);
    return NULL;
}

SCENARIO(threads_and_child)
{
    for (long i = 0; i < 30; i++)
        join_thread(start_thread(serve, (void *)(i % 3 ? 100L : 700L)));
    gmon2_region_begin("across fork");
    advance_clock(1000);
    pid_t child = fork();
    gmon2_region_end();
    REQUIRE(child == 0 || status_of(child) == 0);
}

SCENARIO(reset_and_off)
{
    take("request", 9000);
    gmon2_reset();
    take("request", 20);
    moncontrol(0);
    take("request", 5000);
    moncontrol(1);
}

SCENARIO(millions)
{
    for (long i = 0; i < 2000000; i++)
        take("request", i % 100000);
}

SCENARIO_MAIN
