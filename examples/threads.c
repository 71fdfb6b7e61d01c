/* Four threads count primes. moncontrol() keeps the warm-up out of the profile.
 *
 *     cc -O2 -pg -pthread threads.c -o threads -lgmon2
 *     ./threads && gprof -b -p threads
 */
#include <gmon2.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

enum { THREADS = 4, NUMBERS_EACH = 500000 };

struct share {
    unsigned first, primes;
};

/* An inlined function would not be in the profile. */
__attribute__((noinline)) bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

void *count_primes(void *argument)
{
    struct share *share = argument;
    for (unsigned i = 0; i < NUMBERS_EACH; i++)
        share->primes += is_prime(share->first + i);
    return NULL;
}

int main(void)
{
    struct share warm_up = {0}, shares[THREADS] = {0};
    pthread_t threads[THREADS];
    unsigned primes = 0;

    moncontrol(0);
    count_primes(&warm_up);
    moncontrol(1);

    clock_t start = clock();
    for (unsigned i = 0; i < THREADS; i++) {
        shares[i].first = i * NUMBERS_EACH;
        if (pthread_create(&threads[i], NULL, count_primes, &shares[i]) != 0)
            return 1;
    }
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        primes += shares[i].primes;
    }
    printf("%d threads made %d calls of is_prime, found %u primes and used %.2f s of CPU.\n",
           THREADS, THREADS * NUMBERS_EACH, primes, (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
