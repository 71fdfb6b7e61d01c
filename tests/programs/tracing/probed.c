/* Passes every probe, and prints what a tracer should see. */
#include "load.h"

#include <gmon2.h>
#include <pthread.h>
#include <sys/sdt.h>
#include <unistd.h>

static void *announce(void *unused)
{
    printf("process %d, thread %d\n", getpid(), gettid());
    return unused;
}

int main(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, announce, NULL) == 0);
    pthread_join(thread, NULL);
    moncontrol(0);
    moncontrol(7);
    gmon2_thread_control(0);
    gmon2_thread_control(3);
    gmon2_region_begin("parse");
    gmon2_count_call(0x1234, 0x5678);
    gmon2_count_call(0x1234, 0x5678);
    gmon2_region_end();
    gmon2_dump("missing/file");
    STAP_PROBE1(program, own, 42);
    fflush(stdout);
}
