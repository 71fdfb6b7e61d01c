/* The main job: calls from two threads, time in the program and in libc, and a part left out. */
#include "load.h"

#include <gmon2.h>
#include <pthread.h>
#include <string.h>

EMPTY_FUNCTION(counted)
EMPTY_FUNCTION(left_out)

/* Its first call takes the hook's slow path, which must leave the arguments alone. */
DISTINCT double product(double first, double second)
{
    return first * second;
}

DISTINCT void in_libc(void)
{
    static char text[1 << 20];
    void *(*volatile fill)(void *, int, size_t) = memset;
    double deadline = thread_cpu_ms() + 50;
    while (thread_cpu_ms() < deadline)
        for (int i = 0; i < 10; i++)
            fill(text, i, sizeof text);
}

DISTINCT void *worker(void *unused)
{
    REQUIRE(product(1.5, 4) == 6);
    call_times(counted, 100000);
    spin_ms(50);
    in_libc();
    __asm__ volatile("");
    return unused;
}

int main(void)
{
    moncontrol(0);
    left_out();
    moncontrol(1);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_create(&threads[i], NULL, worker, NULL) == 0);
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    return 0;
}
