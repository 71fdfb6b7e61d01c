/* A library whose monotonic clock moves only when it is told to. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long long now;

void advance_clock(long nanoseconds)
{
    now += nanoseconds;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}
