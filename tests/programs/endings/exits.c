/* Each scenario calls leaf 1000 times and ends without a fatal signal. */
#include "process.h"

#include <signal.h>
#include <threads.h>

EMPTY_FUNCTION(leaf)
EMPTY_FUNCTION(in_exit_handler)
EMPTY_FUNCTION(in_destructor)

/* The text stays in the buffer, so it shows whether the ending flushes. */
DISTINCT void work(void)
{
    call_times(leaf, 1000);
    printf("buffered");
}

DISTINCT void exit_handler(void)
{
    call_times(in_exit_handler, 20);
}

__attribute__((destructor)) DISTINCT void destructor(void)
{
    call_times(in_destructor, 30);
}

#define ENDS_BY(name, ending)                                                                      \
    SCENARIO(name)                                                                                 \
    {                                                                                              \
        REQUIRE(atexit(exit_handler) == 0 && at_quick_exit(exit_handler) == 0);                    \
        work();                                                                                    \
        ending;                                                                                    \
    }

ENDS_BY(by_return, return )
ENDS_BY(by_exit, exit(3))
ENDS_BY(by_posix_exit, _exit(4))
ENDS_BY(by_c_exit, _Exit(5))
ENDS_BY(by_quick_exit, quick_exit(6))
ENDS_BY(by_pthread_exit, pthread_exit(NULL))
ENDS_BY(by_thrd_exit, thrd_exit(0))

static void *call_exit(void *unused)
{
    (void)unused;
    exit(7);
}

ENDS_BY(by_exit_in_thread, join_thread(start_thread(call_exit, NULL)))

static void leave_at_once(int number)
{
    _exit(number);
}

ENDS_BY(by_exit_in_handler, REQUIRE(signal(SIGINT, leave_at_once) != SIG_ERR && !raise(SIGINT)))

static pthread_t main_thread;

static void *outlive_main(void *unused)
{
    join_thread(main_thread);
    work();
    pthread_exit(unused);
}

SCENARIO(by_last_thread)
{
    REQUIRE(atexit(exit_handler) == 0);
    main_thread = pthread_self();
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}

static void exit_again(void)
{
    exit_handler();
    _exit(8);
}

SCENARIO(by_exit_within_exit)
{
    REQUIRE(atexit(exit_again) == 0);
    work();
}

static pthread_barrier_t all_done;

static void *race_to_exit(void *unused)
{
    (void)unused;
    call_times(leaf, 250);
    pthread_barrier_wait(&all_done);
    _exit(9);
}

SCENARIO(by_four_threads_at_once)
{
    pthread_barrier_init(&all_done, NULL, 4);
    for (int i = 0; i < 3; i++)
        start_thread(race_to_exit, NULL);
    race_to_exit(NULL);
}

SCENARIO_MAIN
