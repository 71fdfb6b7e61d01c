#include "load.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/gmon.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

EMPTY_FUNCTION(leaf)
EMPTY_FUNCTION(in_destructor)

static int destructor_exits;

__attribute__((destructor)) static void at_the_end(void)
{
    call_times(in_destructor, 100);
    if (destructor_exits)
        exit(7);
}

SCENARIO(returns)
{
    call_times(leaf, 1000);
}

SCENARIO(exits_in_destructor)
{
    call_times(leaf, 1000);
    destructor_exits = 1;
}

SCENARIO(cleans_up_in_handler)
{
    call_times(leaf, 1000);
    struct sigaction action = {.sa_handler = (void (*)(int))(void (*)(void))_mcleanup};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    REQUIRE(access("gmon.out", R_OK) == 0);
}

SCENARIO(loads_library)
{
    REQUIRE(dlopen("./libbusy.so", RTLD_NOW));
}

SCENARIO(works_deep_in_library)
{
    long (*descend)(long) = dlsym(dlopen("./libbusy.so", RTLD_NOW), "descend");
    REQUIRE(descend && descend(5000) > 0);
}

SCENARIO(works)
{
    for (int i = 0; i < 100000000; i++)
        __asm__ volatile("");
    leaf();
}

static void *kill_process(void *unused)
{
    call_times(leaf, 1000);
    kill(getpid(), SIGTERM);
    REQUIRE(write(STDOUT_FILENO, "ran on", 6) == 6);
    return unused;
}

SCENARIO(thread_kills_process)
{
    join_thread(start_thread(kill_process, NULL));
}

enum { SMALL_STACK = 8192, HANDLER_ROOM = 4096, GUARD = 65536, LEFT_FREE = 2300 };
static char *stack_bottom;

static void abort_with_little_room(int number)
{
    char here = (char)number;
    volatile char filling[&here - stack_bottom - LEFT_FREE];
    filling[0] = here;
    abort();
}

SCENARIO(aborts_on_small_signal_stack)
{
    call_times(leaf, 1000);
    /* The smallest that the runtime leaves in place. */
    size_t size = MAX(SMALL_STACK, getauxval(AT_MINSIGSTKSZ) + HANDLER_ROOM);
    char *area = mmap(NULL, GUARD + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_bottom = area + GUARD;
    REQUIRE(mprotect(stack_bottom, size, PROT_READ | PROT_WRITE) == 0);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack_bottom, .ss_size = size}, NULL) == 0);
    struct sigaction action = {.sa_handler = abort_with_little_room, .sa_flags = SA_ONSTACK};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    raise(SIGUSR1);
}

static volatile sig_atomic_t alarms;

static void count_alarm(int number)
{
    alarms += number == SIGALRM;
}

/* Much of its time is within sigsuspend, so many ticks fall there. */
SCENARIO(suspends_with_signal_pending)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    signal(SIGALRM, count_alarm);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int round = 1; round <= 60000; round++) {
        kill(getpid(), SIGALRM);
        REQUIRE(sigsuspend(&none) == -1 && errno == EINTR && alarms == round);
    }
}

SCENARIO(worker_of_first_process_is_stopped)
{
    REQUIRE(getpid() == 1);
    pid_t worker = fork();
    if (worker == 0) {
        call_times(leaf, 1000);
        raise(SIGTERM);
    }
    int status;
    REQUIRE(waitpid(worker, &status, 0) == worker && WTERMSIG(status) == SIGTERM);
}

SCENARIO_MAIN
