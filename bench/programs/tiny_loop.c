/* Usage: tiny_loop THREADS CALLS_EACH [off] */
#include "bench.h"

static long calls_each;

MEASURED void callee(void)
{
    __asm__ volatile("");
}

MEASURED void *call_in_a_loop(void *unused)
{
    for (long left = calls_each; left > 0; left--)
        callee();
    return unused;
}

int main(int argc, char **argv)
{
    long threads = number_argument(argc, argv, 1);
    calls_each = number_argument(argc, argv, 2);
    if (argc > 3)
        moncontrol(0);
    double start = process_cpu();
    run_threads(threads, call_in_a_loop);
    print_figure("ns per call", (process_cpu() - start) * 1e9 / (double)(threads * calls_each));
}
