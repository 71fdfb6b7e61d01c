/* Each way for a thread to begin and to end. */
#include "unseen_thread.h"

#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>
#include <unistd.h>

enum { CALLS = 1000 };

static sem_t counted;
static pthread_key_t key;

EMPTY_FUNCTION(leaf)
EMPTY_FUNCTION(other_leaf)

DISTINCT void *returns(void *argument)
{
    call_times(leaf, CALLS);
    return argument;
}

DISTINCT void *races(void *barrier)
{
    pthread_barrier_wait(barrier);
    call_times(leaf, 3000000);
    return NULL;
}

SCENARIO(side_by_side)
{
    pthread_barrier_t barrier;
    pthread_t threads[6];
    pthread_barrier_init(&barrier, NULL, 6);
    for (int i = 0; i < 6; i++)
        threads[i] = start_thread(races, &barrier);
    for (int i = 0; i < 6; i++)
        join_thread(threads[i]);
}

SCENARIO(churn)
{
    for (int round = 0; round < 500; round++) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++)
            threads[i] = start_thread(returns, NULL);
        for (int i = 0; i < 4; i++)
            join_thread(threads[i]);
    }
}

SCENARIO(returning)
{
    REQUIRE(join_thread(start_thread(returns, &key)) == &key);
}

DISTINCT void *exits(void *argument)
{
    pthread_exit(returns(argument));
}

SCENARIO(exiting)
{
    REQUIRE(join_thread(start_thread(exits, &key)) == &key);
}

DISTINCT void count_half(void *unused)
{
    (void)unused;
    call_times(leaf, CALLS / 2);
}

DISTINCT void *awaits_cancellation(void *argument)
{
    pthread_cleanup_push(count_half, NULL);
    count_half(NULL);
    sem_post(&counted);
    for (;;)
        pause();
    pthread_cleanup_pop(0);
    return argument;
}

PART_OF_CALLER void start_and_cancel(void *(*routine)(void *))
{
    sem_init(&counted, 0, 0);
    pthread_t thread = start_thread(routine, NULL);
    REQUIRE(sem_wait(&counted) == 0 && pthread_cancel(thread) == 0);
    REQUIRE(join_thread(thread) == PTHREAD_CANCELED);
}

SCENARIO(cancelled)
{
    start_and_cancel(awaits_cancellation);
}

DISTINCT void *never_stops(void *argument)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    returns(argument);
    sem_post(&counted);
    for (;;)
        other_leaf();
}

SCENARIO(cancelled_in_mid_call)
{
    start_and_cancel(never_stops);
}

/* Setting the key again asks for every round of destructors that libc offers. */
DISTINCT void destroy_value(void *value)
{
    call_times(leaf, CALLS / PTHREAD_DESTRUCTOR_ITERATIONS);
    pthread_setspecific(key, value);
}

DISTINCT void *sets_key(void *argument)
{
    pthread_setspecific(key, &key);
    return argument;
}

SCENARIO(in_key_destructors)
{
    REQUIRE(pthread_key_create(&key, destroy_value) == 0);
    join_thread(start_thread(sets_key, NULL));
}

SCENARIO(running_at_exit)
{
    sem_init(&counted, 0, 0);
    pthread_detach(start_thread(never_stops, NULL));
    REQUIRE(sem_wait(&counted) == 0);
}

DISTINCT void *ends_the_process(void *argument)
{
    returns(argument);
    exit(0);
}

SCENARIO(calling_exit)
{
    join_thread(start_thread(ends_the_process, NULL));
}

DISTINCT int c11_routine(void *argument)
{
    returns(argument);
    return -7;
}

SCENARIO(c11_thread)
{
    thrd_t thread;
    int result;
    REQUIRE(thrd_create(&thread, c11_routine, NULL) == thrd_success);
    REQUIRE(thrd_join(thread, &result) == thrd_success && result == -7);
}

DISTINCT void notified(union sigval value)
{
    returns(value.sival_ptr);
    sem_post(&counted);
}

SCENARIO(timer_notification)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = notified};
    timer_t timer;
    sem_init(&counted, 0, 0);
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    REQUIRE(sem_wait(&counted) == 0);
}

SCENARIO(after_failed_creation)
{
    pthread_attr_t huge;
    pthread_t thread;
    pthread_attr_init(&huge);
    REQUIRE(pthread_attr_setstacksize(&huge, (size_t)-1 / 2) == 0);
    REQUIRE(pthread_create(&thread, &huge, returns, NULL) == EAGAIN);
    returning();
}

#ifndef STATIC
SCENARIO(unseen_churn)
{
    for (int i = 0; i < 200; i++)
        join_thread(start_unseen_thread(returns, NULL));
}
#endif

SCENARIO_MAIN
