/* A library that is busy before main, and whose constructor may wait for a thread. */
#include "load.h"

#include <unistd.h>

EMPTY_FUNCTION(library_leaf)

static pthread_t worker;

DISTINCT void *library_work(void *unused)
{
    spin_ms(200);
    return unused;
}

static void *run_command(void *unused)
{
    REQUIRE(system("true") == 0);
    return unused;
}

__attribute__((constructor)) static void start_pool(void)
{
    call_times(library_leaf, 1000);
    if (getenv("RUN_COMMAND"))
        join_thread(start_thread(run_command, NULL));
    worker = start_thread(library_work, NULL);
}

__attribute__((destructor)) static void stop_pool(void)
{
    join_thread(worker);
}

DISTINCT long descend(long depth) /* NOLINT(misc-no-recursion) */
{
    if (depth)
        depth += descend(depth - 1);
    else
        for (int i = 0; i < 50000000; i++)
            __asm__ volatile("");
    __asm__ volatile("" : "+r"(depth));
    return depth;
}
