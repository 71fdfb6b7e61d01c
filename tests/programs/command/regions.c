/* Two named threads, each with its own calls and time, in nested regions. */
#include <gmon2.h>
#include <pthread.h>

#include "load.h"

EMPTY_FUNCTION(leaf)

DISTINCT void busy(double ms)
{
    spin_ms(ms);
}

static void *worker(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    gmon2_region_begin("load");
    call_times(leaf, 300);
    gmon2_region_begin("parse");
    call_times(leaf, 20);
    busy(120);
    gmon2_region_end();
    gmon2_region_end();
    return unused;
}

int main(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, worker, NULL) == 0);
    call_times(leaf, 1);
    busy(40);
    return pthread_join(thread, NULL);
}
