/* What a program can see of its own process. It REQUIREs what it would see unprofiled. */
#include "calls/fiber.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

SPINNING_FUNCTION(busy, 150)

PART_OF_CALLER int count_entries(const char *path)
{
    DIR *directory = opendir(path);
    int count = 0;
    REQUIRE(directory);
    for (struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

DISTINCT void *look_around(void *argument)
{
    busy();
    printf("%d threads, %d descriptors\n", count_entries("/proc/self/task"),
           count_entries("/proc/self/fd") - 1);
    return argument;
}

SCENARIO(threads_and_descriptors)
{
    join_thread(start_thread(look_around, NULL));
}

SCENARIO(closes_every_descriptor)
{
    closefrom(3);
    busy();
}

SCENARIO(errno_and_signal_stack)
{
    static char own[1 << 16];
    stack_t stack;
    REQUIRE(errno == 0);
    REQUIRE(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, NULL) == 0);
    errno = EDOM;
    busy();
    REQUIRE(errno == EDOM);
    REQUIRE(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == own && stack.ss_size == sizeof own);
}

SCENARIO(small_fiber)
{
    run_on_fiber(busy, 1024);
}

SCENARIO(small_fiber_with_own_signal_stack)
{
    static char own[1 << 16];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, NULL) == 0);
    small_fiber();
}

DISTINCT void *small_fiber_without_signal_stack(void *argument)
{
    REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    small_fiber();
    return argument;
}

SCENARIO(small_fiber_on_a_thread)
{
    join_thread(start_thread(small_fiber_without_signal_stack, NULL));
}

DISTINCT void fork_and_wait(void)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0)
        raise(SIGKILL);
    REQUIRE(waitpid(child, NULL, 0) == child);
}

/* The kernel starts a fork again if a signal is pending, and many mappings make it outlast a tick.
 */
SCENARIO(slow_forks)
{
    size_t page = sysconf(_SC_PAGESIZE), pages = 20000;
    REQUIRE(setrlimit(RLIMIT_CPU, &(struct rlimit){5, 5}) == 0);
    char *area =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(area != MAP_FAILED);
    *area = 1;
    for (size_t i = 1; i < pages; i += 2)
        REQUIRE(mprotect(area + i * page, page, PROT_NONE) == 0);
    call_times(fork_and_wait, 4);
}

/* Arguments: how to start a program that prints its signal state, and what to do to SIGURG first.
 */
SCENARIO(starts_a_program)
{
    char *command[] = {"grep", "-E", "^Sig(Blk|Ign|Pnd)", "/proc/self/status", NULL};
    const char *how = scenario_arguments[0], *change = scenario_arguments[1];
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, strcmp(change, "block") == 0 ? SIGURG : SIGUSR1);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (strcmp(change, "ignore") == 0)
        signal(SIGURG, SIG_IGN);
    spin_ms(10);

    pid_t child = 0;
    if (strcmp(how, "spawn") == 0)
        REQUIRE(posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0);
    else if (strcmp(how, "fork") == 0)
        child = fork();
    if (child == 0)
        execvp(command[0], command);
    REQUIRE(waitpid(child, NULL, 0) == child);
}

SCENARIO_MAIN
