/* Usage: branches THREADS ROUNDS_EACH. Short basic blocks, the same in every thread. */
#include "bench.h"

#include <sched.h>
#include <stdbool.h>

enum { WINDOW = 1000 };

static long rounds_each;

/* A window is overlapped if another thread began one during it. */
static _Atomic long windows_begun, overlapped_rounds, overlapped_ns;

MEASURED long steps_to_one(long number)
{
    long steps = 0;
    for (; number != 1; steps++) {
        if (number % 2) {
            number = 3 * number + 1;
            __asm__ volatile("");
        } else {
            number /= 2;
        }
    }
    return steps;
}

MEASURED void run_window(void)
{
    for (long round = 0; round < WINDOW; round++) {
        long steps = steps_to_one(round % 16 + 1);
        __asm__ volatile("" : : "r"(steps));
    }
}

static void take_own_core(void)
{
    static _Atomic int threads;
    cpu_set_t allowed, own;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&own);
    for (int core = 0, skip = threads++ % CPU_COUNT(&allowed); !CPU_COUNT(&own); core++)
        if (CPU_ISSET(core, &allowed) && skip-- == 0)
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
}

static void *run_windows(void *unused)
{
    take_own_core();
    for (long left = rounds_each; left > 0; left -= WINDOW) {
        double start = seconds_on(CLOCK_MONOTONIC), cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        long begun = ++windows_begun;
        run_window();
        cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu;
        bool kept_its_core = seconds_on(CLOCK_MONOTONIC) - start < 1.2 * cpu + 2e-6;
        if (kept_its_core && windows_begun != begun) {
            overlapped_rounds += WINDOW;
            overlapped_ns += (long)(cpu * 1e9);
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    rounds_each = number_argument(argc, argv, 2);
    run_threads(number_argument(argc, argv, 1), run_windows);
    print_figure("overlapped rounds", (double)overlapped_rounds);
    print_figure("overlapped ns", (double)overlapped_ns);
}
