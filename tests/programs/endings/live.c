/* Profiles written while the program runs. */
#include "process.h"

#include <gmon2.h>
#include <signal.h>
#include <stdatomic.h>

EMPTY_FUNCTION(early)
EMPTY_FUNCTION(late)

SCENARIO(dumps_between_phases)
{
    call_times(early, 100);
    errno = EDOM;
    int result = gmon2_dump(scenario_arguments[0]);
    REQUIRE(errno == EDOM);
    printf("%d\n", result);
    fflush(stdout);
    meet_test();
    call_times(late, 200);
}

SCENARIO(child_dumps)
{
    call_times(early, 100);
    REQUIRE(gmon2_dump(NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        call_times(late, 200);
        _exit(gmon2_dump("child.out"));
    }
    REQUIRE(status_of(child) == 0);
}

static void dump_and_reset(int unused)
{
    (void)unused;
    REQUIRE(gmon2_dump("first.out") == 0);
    gmon2_reset();
}

static pthread_barrier_t phase;

static void *end_early(void *unused)
{
    call_times(early, 100);
    return unused;
}

static void *span_both_phases(void *unused)
{
    call_times(early, 100);
    pthread_barrier_wait(&phase);
    pthread_barrier_wait(&phase);
    call_times(late, 200);
    call_times(early, 1);
    return unused;
}

DISTINCT void spin_early(void)
{
    spin_ms(80);
}

DISTINCT void spin_late(void)
{
    spin_ms(80);
}

SCENARIO(resets_between_phases)
{
    pthread_barrier_init(&phase, NULL, 2);
    pthread_t thread = start_thread(span_both_phases, NULL);
    join_thread(start_thread(end_early, NULL));
    call_times(early, 100);
    spin_early();
    pthread_barrier_wait(&phase);
    signal(SIGUSR1, dump_and_reset);
    raise(SIGUSR1);
    pthread_barrier_wait(&phase);
    call_times(late, 200);
    spin_late();
    join_thread(thread);
}

SCENARIO(resets_after_usual_dump)
{
    call_times(early, 100);
    REQUIRE(gmon2_dump(NULL) == 0);
    gmon2_reset();
    call_times(late, 200);
}

static atomic_int stopping;
static atomic_long calls_made;

static void *call_until_stopped(void *unused)
{
    while (!stopping) {
        call_times(early, 100);
        calls_made += 100;
    }
    return unused;
}

static void beside_two_callers(void (*action)(void))
{
    pthread_t first = start_thread(call_until_stopped, NULL);
    pthread_t second = start_thread(call_until_stopped, NULL);
    while (calls_made < 1000000)
        sched_yield();
    action();
    stopping = 1;
    join_thread(first);
    join_thread(second);
    printf("%ld\n", (long)calls_made);
}

/* Prints the calls known to be made before and after each dump. */
static void dump_ten_times(void)
{
    for (int i = 0; i < 10; i++) {
        char name[32];
        snprintf(name, sizeof name, "dump%d", i);
        long before = calls_made;
        REQUIRE(gmon2_dump(name) == 0);
        printf("%ld %ld\n", before, (long)calls_made);
    }
}

static void reset_many_times(void)
{
    for (int i = 0; i < 50; i++)
        gmon2_reset();
    long before = calls_made;
    gmon2_reset();
    printf("%ld %ld\n", before, (long)calls_made);
}

SCENARIO(dumps_beside_threads)
{
    beside_two_callers(dump_ten_times);
}

SCENARIO(resets_beside_threads)
{
    beside_two_callers(reset_many_times);
}

static atomic_int handler_dumps;

static void dump_in_handler(int unused)
{
    (void)unused;
    REQUIRE(gmon2_dump(NULL) == 0);
    if (++handler_dumps < 50)
        ualarm(200, 0);
}

/* The alarms land in hooks, in malloc and in other dumps. */
SCENARIO(dumps_in_handler)
{
    long calls = 0;
    join_thread(start_thread(end_early, NULL)); /* From here on, malloc takes its lock. */
    signal(SIGALRM, dump_in_handler);
    ualarm(200, 0);
    while (handler_dumps < 50) {
        late();
        void *volatile block = malloc(5000);
        free(block);
        if (++calls % 10000 == 0)
            REQUIRE(gmon2_dump(NULL) == 0);
    }
    printf("%ld\n", calls);
}

SCENARIO(dumps_without_pause)
{
    for (int i = 0; i < 150; i++) {
        early();
        late();
        REQUIRE(gmon2_dump(NULL) == 0);
    }
}

SCENARIO(serves_two_requests)
{
    call_times(early, 100);
    meet_test();
    call_times(late, 200);
    meet_test();
}

SCENARIO(sleeps_and_is_killed)
{
    call_times(early, 100);
    usleep(300000);
    raise(SIGKILL);
}

static void *tick_every_10_ms(void *unused)
{
    for (int i = 0; i < 35; i++) {
        spin_ms(10);
        late();
    }
    raise(SIGKILL);
    return unused;
}

SCENARIO(works_and_is_killed)
{
    tick_every_10_ms(NULL);
}

SCENARIO(works_in_thread_and_is_killed)
{
    join_thread(start_thread(tick_every_10_ms, NULL));
}

SCENARIO(works_in_child_and_is_killed)
{
    pid_t child = fork();
    if (child == 0)
        tick_every_10_ms(NULL);
    raise(WTERMSIG(status_of(child)));
}

SCENARIO_MAIN
