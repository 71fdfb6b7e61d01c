/* Usage: traced_calls CALLS. An instruction trace is read from one call of `mark` to the next. */
#include "bench.h"

#include <signal.h>

MEASURED void callee(void)
{
    __asm__ volatile("");
}

__attribute__((no_instrument_function)) MEASURED void mark(void)
{
    __asm__ volatile("" : : : "memory");
}

MEASURED void call_in_a_loop(long calls)
{
    for (long left = calls; left > 0; left--)
        callee();
}

int main(int argc, char **argv)
{
    long calls = number_argument(argc, argv, 1);
    signal(SIGPROF, SIG_IGN); /* glibc's samples */
    call_in_a_loop(calls);
    mark();
    call_in_a_loop(calls);
    mark();
}
