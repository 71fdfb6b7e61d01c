/* Threads that take known branches. A comment gives the number of times that its line runs. */
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, ROUNDS = 30000 };

static int never_called(int number)
{
    number *= 3; /* 0 */
    return number;
}

static int classify(int number)
{
    int weight = 0; /* 120000 */
    if (number % 3 == 0) {
        weight += 5; /* 40000 */
        weight *= 2; /* 40000 */
    } else if (number < 0) {
        weight = never_called(number); /* 0 */
        weight++;                      /* 0 */
    } else {
        weight--; /* 80000 */
    }
    switch (number % 10) {
    case 0:
        weight += 7; /* 12000 */
        break;
    case 11:
        abort(); /* 0 */
    default:
        weight += 1; /* 108000 */
    }
    return weight;
}

static int search(int wanted)
{
    if (wanted > 100)
        return -1; /* 0 */
    if (wanted >= 0)
        return wanted; /* 4 */
    for (int i = 0; i < 10; i++) {
        if (i == wanted) /* 0 */
            break;
    }
    return 0; /* 0 */
}

static void scan(int wanted)
{
    for (int i = 0; i < 10; i++) {
        if (i == wanted) /* 40 */
            break;
    }
}

static void *work(void *result)
{
    long sum = 0; /* 4 */
    for (int round = 0; round < ROUNDS; round++) {
        sum += classify(round); /* 120000 */
        if (round % 2)
            continue;
        sum ^= round; /* 60000 */
    }
    scan(search(50));
    *(long *)result = sum; /* 4 */
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    long sums[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &sums[i]); /* 4 */
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL); /* 4 */
    return sums[0] != sums[1];
}
