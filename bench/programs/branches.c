/* Usage: branches THREADS ROUNDS_EACH. Short basic blocks, the same in every thread. */
#include "bench.h"

static long rounds_each;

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

MEASURED void *branch_in_a_loop(void *unused)
{
    for (long round = 0; round < rounds_each; round++) {
        long steps = steps_to_one(round % 16 + 1);
        __asm__ volatile("" : : "r"(steps));
    }
    return unused;
}

int main(int argc, char **argv)
{
    rounds_each = number_argument(argc, argv, 2);
    run_threads(number_argument(argc, argv, 1), branch_in_a_loop);
}
