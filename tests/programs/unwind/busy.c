/* Spends its time in a PLT, libc, libm and the vDSO, partly within a signal handler. */
#include "load.h"

#include <math.h>
#include <signal.h>

static double (*volatile sine)(double) = sin;
static volatile long sink;

static void work(int number)
{
    for (double end = thread_cpu_ms() + 300; thread_cpu_ms() < end;) {
        for (int i = 0; i < 10000; i++)
            sink += labs(sink);
        for (int i = 0; i < 100; i++)
            sink = snprintf(NULL, 0, "%f", sine(i + number)) * 0L;
    }
}

int main(void)
{
    work(0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work}, NULL);
    return raise(SIGUSR1);
}
