/* glibc's interface, and the switch for one thread. Also built without -pg. */
#include "load.h"

#include <gmon2.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/gmon.h>
#include <sys/stat.h>
#include <unistd.h>

extern char __executable_start[], etext[];

static atomic_int stop;
static pthread_barrier_t barrier;

EMPTY_FUNCTION(shown)
EMPTY_FUNCTION(hidden)
EMPTY_FUNCTION(background)
SPINNING_FUNCTION(busy_shown, 150)
SPINNING_FUNCTION(busy_hidden, 50)

SCENARIO(plain)
{
    call_times(shown, 100);
}

SCENARIO(exits_with_42)
{
    plain();
    exit(42);
}

SCENARIO(does_not_nest)
{
    moncontrol(0);
    moncontrol(0);
    hidden();
    moncontrol(5);
    call_times(shown, 60);
    moncontrol(1);
    moncontrol(0);
    hidden();
    moncontrol(-1);
    call_times(shown, 40);
}

SCENARIO(off_at_exit)
{
    plain();
    moncontrol(0);
    hidden();
}

UNPROFILED static void switch_by_signal(int number)
{
    moncontrol(number == SIGUSR1); // NOLINT(bugprone-signal-handler): it is promised to be safe
}

SCENARIO(from_handlers)
{
    signal(SIGUSR1, switch_by_signal);
    signal(SIGUSR2, switch_by_signal);
    for (int i = 0; i < 100; i++) {
        raise(SIGUSR2);
        hidden();
        raise(SIGUSR1);
        shown();
    }
}

DISTINCT void *switch_off(void *argument)
{
    moncontrol(0);
    return argument;
}

DISTINCT void *call_hidden(void *argument)
{
    hidden();
    return argument;
}

SCENARIO(for_the_whole_process)
{
    join_thread(start_thread(switch_off, NULL));
    hidden();
    join_thread(start_thread(call_hidden, NULL));
    moncontrol(1);
    plain();
}

DISTINCT void *call_until_stopped(void *argument)
{
    pthread_barrier_wait(&barrier);
    while (!stop)
        background();
    return argument;
}

SCENARIO(beside_a_busy_thread)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = start_thread(call_until_stopped, NULL);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 100; i++) {
        moncontrol(0);
        call_times(hidden, 50000);
        moncontrol(1);
        shown();
        spin_ms(0.2);
    }
    stop = 1;
    join_thread(thread);
}

DISTINCT void *flip_the_switch(void *argument)
{
    for (int i = 0; i < 1000000; i++) {
        moncontrol(i % 2);
        background();
    }
    return argument;
}

SCENARIO(from_racing_threads)
{
    pthread_t thread = start_thread(flip_the_switch, NULL);
    flip_the_switch(NULL);
    join_thread(thread);
    plain();
}

DISTINCT void *off_on_this_thread(void *argument)
{
    gmon2_thread_control(0);
    pthread_barrier_wait(&barrier);
    moncontrol(1);
    hidden();
    pthread_barrier_wait(&barrier);
    gmon2_thread_control(1);
    call_times(shown, 30);
    gmon2_thread_control(0);
    return argument;
}

SCENARIO(one_thread_off)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = start_thread(off_on_this_thread, NULL);
    pthread_barrier_wait(&barrier);
    call_times(shown, 70);
    pthread_barrier_wait(&barrier);
    join_thread(thread);
}

DISTINCT void *end_switched_off(void *argument)
{
    gmon2_thread_control(0);
    return call_hidden(argument);
}

DISTINCT void *call_shown(void *argument)
{
    plain();
    return argument;
}

SCENARIO(thread_switch_ends_with_its_thread)
{
    join_thread(start_thread(end_switched_off, NULL));
    join_thread(start_thread(call_shown, NULL));
}

SCENARIO(both_switches_must_be_on)
{
    for (int both = 0; both < 4; both++) {
        moncontrol(both & 1);
        gmon2_thread_control(both & 2);
        call_times(both == 3 ? shown : hidden, 100);
    }
}

SCENARIO(written_early)
{
    plain();
    _mcleanup();
    REQUIRE(access("gmon.out", F_OK) == 0);
    hidden();
    busy_hidden();
}

SCENARIO(started_twice)
{
    call_times(shown, 50);
    monstartup((unsigned long)hidden, (unsigned long)hidden + 2);
    call_times(shown, 50);
}

SCENARIO(written_twice)
{
    _mcleanup();
    REQUIRE(unlink("gmon.out") == 0);
    _mcleanup();
}

SCENARIO(started_afresh)
{
    hidden();
    busy_hidden();
    _mcleanup();
    REQUIRE(rename("gmon.out", "first.out") == 0);
    monstartup((unsigned long)__executable_start, (unsigned long)etext);
    join_thread(start_thread(call_shown, NULL));
    busy_shown();
}

SCENARIO(changes_directory)
{
    plain();
    REQUIRE(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
}

SCENARIO(prints_pid)
{
    plain();
    printf("%d\n", getpid());
}

/* Two getppid calls mark the stretch that must be free of system calls. */
SCENARIO(between_markers)
{
    for (volatile int i = 0; i < 2000; i++) {
        moncontrol(0);
        hidden();
        moncontrol(1);
        shown();
        if (i == 0 || i == 1999)
            getppid();
    }
}

SCENARIO(started_by_moncontrol)
{
    busy_hidden();
    hidden();
    moncontrol(1);
    plain();
    busy_shown();
}

SCENARIO(started_by_monstartup)
{
    busy_hidden();
    monstartup((unsigned long)__executable_start, (unsigned long)etext);
    busy_shown();
}

SCENARIO(started_by_underscored_monstartup)
{
    busy_hidden();
    __monstartup((unsigned long)__executable_start, (unsigned long)etext);
    busy_shown();
    _mcleanup();
}

DISTINCT void *busy_once_started(void *argument)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    busy_shown();
    return argument;
}

SCENARIO(started_after_the_thread)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = start_thread(busy_once_started, NULL);
    pthread_barrier_wait(&barrier);
    moncontrol(1);
    pthread_barrier_wait(&barrier);
    join_thread(thread);
}

SCENARIO(never_started)
{
    moncontrol(0);
    gmon2_thread_control(0);
    join_thread(start_thread(call_hidden, NULL));
    _mcleanup();
}

SCENARIO_MAIN
