/* Forks just as another thread makes the hooks no-ops again, and fails unless the child gets back
 * to standby too. It prints its ID, and again once it has seen a window open. */
#include "process.h"

#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>

#define TWO(name) EMPTY_FUNCTION(name##0) EMPTY_FUNCTION(name##1)
#define EIGHT(name) TWO(name##0) TWO(name##1) TWO(name##2) TWO(name##3)
#define MANY(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define TIMES_32(name) MANY(EIGHT, name)
#define TIMES_128(name) TIMES_32(name##0) TIMES_32(name##1) TIMES_32(name##2) TIMES_32(name##3)
#define TIMES_512(name) TIMES_128(name##0) TIMES_128(name##1) TIMES_128(name##2) TIMES_128(name##3)

EMPTY_FUNCTION(first)
TIMES_512(a)
TIMES_512(b)
TIMES_512(c)
TIMES_512(d)

extern const volatile unsigned char _start[], etext[];

static long sum_of(const volatile unsigned char *start, const volatile unsigned char *end)
{
    long sum = 0;
    for (; start != end; start++)
        sum = sum % 1000003 * 257 + *start;
    return sum;
}

static long first_hook(void)
{
    const volatile unsigned char *code = (const unsigned char *)(uintptr_t)first;
    return sum_of(code, code + 16);
}

static void *fork_at_closing(void *unused)
{
    /* So that the other thread is the one that closes the window. */
    uint64_t all = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
    long code = sum_of(_start, etext), no_op = first_hook();
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    while (first_hook() == no_op)
        continue;
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    while (first_hook() != no_op)
        continue;
    pid_t child = fork();
    if (child == 0)
        _exit(sum_of(_start, etext) != code);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    return unused;
}

int main(void)
{
    join_thread(start_thread(fork_at_closing, NULL));
}
