/* Named regions. The number of calls to leaf tells the places apart. */
#include "process.h"

#include <gmon2.h>

EMPTY_FUNCTION(leaf)

/* One call site, so that only the region separates the calls. */
DISTINCT void calls(long times)
{
    call_times(leaf, times);
}

static void calls_in_region(const char *name, long times)
{
    gmon2_region_begin(name);
    calls(times);
    gmon2_region_end();
}

SCENARIO(nested)
{
    calls(1);
    gmon2_region_begin("outer");
    calls(10);
    calls_in_region("inner", 100);
    calls(20);
    calls_in_region("outer", 7);
    gmon2_region_end();
    calls_in_region("inner", 1000);
    calls_in_region("outer", 40);
    calls(2);
}

SCENARIO(timed)
{
    spin_ms(50);
    gmon2_region_begin("parse");
    spin_ms(100);
    gmon2_region_begin("lex");
    spin_ms(150);
    gmon2_region_end();
    gmon2_region_end();
}

SCENARIO(unbalanced)
{
    gmon2_region_end();
    calls(1);
    calls_in_region("closed", 10);
    gmon2_region_end();
    gmon2_region_end();
    calls(2);
    gmon2_region_begin("left open");
    calls(100);
}

/* All names pass through one buffer, which is wiped while the region is open. */
SCENARIO(named_by_arguments)
{
    static char buffer[4096];
    for (char **name = scenario_arguments; *name; name++) {
        snprintf(buffer, sizeof buffer, "%s", *name);
        gmon2_region_begin(buffer);
        memset(buffer, 0, sizeof buffer);
        calls(1);
    }
}

SCENARIO(many_names)
{
    for (int i = 1; i <= 2000; i++) {
        char name[32];
        snprintf(name, sizeof name, "request %d", i);
        calls_in_region(name, i % 7 + 1);
    }
}

SCENARIO(very_deep)
{
    for (int i = 0; i < 2000; i++)
        gmon2_region_begin("r");
    calls(1);
    for (int i = 1; i < 2000; i++)
        gmon2_region_end();
    calls(10);
    gmon2_region_end();
    calls(100);
}

static void *leave_region_open(void *unused)
{
    calls(1);
    gmon2_region_end();
    gmon2_region_begin("worker");
    calls(10);
    return unused;
}

SCENARIO(per_thread)
{
    gmon2_region_begin("main");
    for (int i = 0; i < 3; i++)
        join_thread(start_thread(leave_region_open, NULL));
    calls(100);
    gmon2_region_end();
}

SCENARIO(across_fork)
{
    gmon2_region_begin("server");
    calls(1);
    pid_t child = fork();
    if (child == 0) {
        calls(10);
        gmon2_region_end();
        calls(100);
        exit(0);
    }
    REQUIRE(status_of(child) == 0);
    printf("%d\n", child);
}

SCENARIO(across_reset_and_pause)
{
    gmon2_region_begin("kept");
    calls(1);
    gmon2_reset();
    calls(10);
    moncontrol(0);
    gmon2_region_begin("begun while off");
    calls(100);
    moncontrol(1);
    calls(1000);
}

SCENARIO_MAIN
