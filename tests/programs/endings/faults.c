/* Takes the runtime through its whole life. Where a fault meant for the runtime hits one of the
 * program's own system calls, the program tries again. */
#include "process.h"

#include <gmon2.h>

/* The same source serves as the unprofiled control. */
#pragma weak gmon2_dump

EMPTY_FUNCTION(leaf)
EMPTY_FUNCTION(in_child)

static void *call_leaf(void *unused)
{
    errno = EDOM;
    call_times(leaf, 500);
    REQUIRE(errno == EDOM);
    return unused;
}

SCENARIO(plain_run)
{
    call_leaf(NULL);
    call_leaf(NULL);
    exit(3);
}

SCENARIO(thread_and_dump)
{
    pthread_t thread;
    call_leaf(NULL);
    while (pthread_create(&thread, NULL, call_leaf, NULL) != 0)
        ;
    join_thread(thread);
    if (gmon2_dump)
        gmon2_dump("dump.out");
    _exit(3);
}

SCENARIO(fork_and_failed_exec)
{
    call_leaf(NULL);
    call_leaf(NULL);
    pid_t child = fork();
    if (child == 0) {
        call_times(in_child, 10);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
    REQUIRE(execl("/missing", "missing", NULL) == -1 && errno == ENOENT);
    exit(3);
}

SCENARIO(worker_dumps_twice)
{
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 2 && gmon2_dump; i++) {
            call_times(in_child, 10);
            gmon2_dump(NULL);
        }
        _exit(0);
    }
    int status = status_of(child);
    call_times(leaf, 1000);
    exit(WTERMSIG(status));
}

SCENARIO(crash)
{
    int *volatile unmapped = (int *)0x120;
    call_leaf(NULL);
    call_leaf(NULL);
    *unmapped = 1;
}

SCENARIO_MAIN
