/* Usage: life SCENARIO. What every target has to get right. */
#include "spend.h"

#include <gmon2.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, CALLS = 100000, SPINS = 30000000 };

EMPTY_FUNCTION(leaf)

DISTINCT void often(void)
{
    call_times(leaf, CALLS);
}

DISTINCT void seldom(void)
{
    call_times(leaf, 7);
}

DISTINCT void *worker(void *unused)
{
    often();
    seldom();
    return unused;
}

DISTINCT void threads(void)
{
    pthread_t handles[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&handles[i], NULL, worker, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_join(handles[i], NULL) == 0);
}

DISTINCT void *long_spin(void *unused)
{
    SPEND_MS(200, SPINS, __asm__ volatile(""));
    return unused;
}

DISTINCT void short_spin(void)
{
    SPEND_MS(100, SPINS, __asm__ volatile(""));
}

DISTINCT void spins(void)
{
    pthread_t handle;
    REQUIRE(pthread_create(&handle, NULL, long_spin, NULL) == 0);
    short_spin();
    REQUIRE(pthread_join(handle, NULL) == 0);
}

DISTINCT void control(void)
{
    moncontrol(0);
    often();
    short_spin();
    moncontrol(1);
    seldom();
    __asm__ volatile("");
}

DISTINCT void forks(void)
{
    seldom();
    pid_t child = fork();
    if (child == 0) {
        often();
        short_spin();
        exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static volatile sig_atomic_t signals_handled;

DISTINCT void one_call_site(long times)
{
    call_times(leaf, times);
}

DISTINCT void on_alarm(int number)
{
    (void)number;
    one_call_site(1);
    signals_handled++;
}

/* The handler adds to the very counter that it may have interrupted. */
DISTINCT void interruptions(void)
{
    long calls = 0;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (; signals_handled < 100; calls += 1000)
        one_call_site(1000);
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", calls + signals_handled);
}

DISTINCT void on_urgent(int number)
{
    sigset_t mask;
    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    REQUIRE(sigismember(&mask, number) && sigismember(&mask, SIGUSR2));
    REQUIRE(!sigismember(&mask, SIGUSR1) && !sigismember(&mask, SIGTERM));
    seldom();
    __asm__ volatile("");
}

/* The runtime passes this handler the mask that it finds in the signal context. */
DISTINCT void killed(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    REQUIRE(sigaction(SIGURG, &(struct sigaction){.sa_handler = on_urgent}, NULL) == 0);
    raise(SIGURG);
    raise(SIGTERM);
}

static void note_cleanup(void *is_clean)
{
    *(int *)is_clean = 1;
}

DISTINCT void *leaver(void *is_clean)
{
    pthread_cleanup_push(note_cleanup, is_clean);
    seldom();
    pthread_exit(NULL);
    pthread_cleanup_pop(0);
    return NULL;
}

/* Unwinds through the runtime's start routine. */
DISTINCT void thread_exit(void)
{
    pthread_t handle;
    int is_clean = 0;
    REQUIRE(pthread_create(&handle, NULL, leaver, &is_clean) == 0);
    REQUIRE(pthread_join(handle, NULL) == 0 && is_clean);
}

/* Not SCENARIO, which needs the arguments that only glibc gives to constructors. */
int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"threads", threads},         {"spins", spins},
        {"control", control},         {"forks", forks},
        {"killed", killed},           {"interruptions", interruptions},
        {"thread_exit", thread_exit},
    };
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (argc > 1 && strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
}
