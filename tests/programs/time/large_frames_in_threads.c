/* Threads that take turns in a function whose frame is too large for memcheck's quick path. */
#include "load.h"

enum { ROUNDS = 4, THREADS = 3, CALLS = 200000 };

DISTINCT void roomy(int index)
{
    volatile char room[2000];
    room[index % sizeof room] = 1;
}

DISTINCT void *worker(void *argument)
{
    for (int i = 0; i < CALLS; i++)
        roomy(i);
    return argument;
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            threads[i] = start_thread(worker, NULL);
        for (int i = 0; i < THREADS; i++)
            join_thread(threads[i]);
    }
}
