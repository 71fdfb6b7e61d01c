/* Calls of every ordinary kind, in known numbers. Usage: calls [exec] */
#include "load.h"

#include <execinfo.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMES = 5000, THREADS = 3 };

static volatile long sink;
static volatile size_t copied = 100;
static jmp_buf back;

DISTINCT long leaf(long number)
{
    return sink += number * 3;
}

DISTINCT long by_pointer(long number)
{
    return sink -= number * 5;
}

DISTINCT long by_tail_call(long number)
{
    return sink ^= number * 7;
}

DISTINCT long makes_tail_call(long number)
{
    return by_tail_call(sink + number);
}

DISTINCT long recurses(long depth) /* NOLINT(misc-no-recursion) */
{
    long below = depth ? recurses(depth - 1) : 0;
    return sink = below + 1;
}

DISTINCT long switches(long number)
{
    switch (number % 7) {
    case 0:
        return sink + 1;
    case 1:
        return sink * 3;
    case 2:
        return sink >> 2;
    case 3:
        return sink ^ 77;
    case 4:
        return sink / 9;
    default:
        return -sink;
    }
}

DISTINCT void allocates(void)
{
    static char source[1000];
    char *volatile block = malloc(sizeof source);
    memcpy(block, source, copied);
    sink = (unsigned char)block[1];
    free(block);
    sink++;
}

DISTINCT void *in_thread(void *unused)
{
    for (int i = 0; i < TIMES; i++)
        leaf(i);
    return unused;
}

DISTINCT void jumps_back(void)
{
    longjmp(back, 1);
}

DISTINCT int returns_twice(void)
{
    if (setjmp(back))
        return 1;
    jumps_back();
    return 0;
}

DISTINCT int forks_lightly(void)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (!child)
        _exit(7);
    int status = 0;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

DISTINCT void prints_backtrace(void)
{
    void *frames[3];
    for (int i = 0, depth = backtrace(frames, 3); i < depth; i++)
        printf("frame %ld\n", (long)((char *)frames[i] - (char *)prints_backtrace));
}

DISTINCT void calls_at_once(void)
{
    prints_backtrace();
    __asm__ volatile("");
}

DISTINCT void in_child(void)
{
    sink += 11;
}

DISTINCT void after_exec(void)
{
    sink += 13;
}

static void start_child(char *program)
{
    fflush(stdout);
    if (fork() == 0) {
        call_times(in_child, TIMES);
        execl(program, program, "exec", NULL);
        _exit(1);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        call_times(after_exec, TIMES);
        return 0;
    }
    long (*volatile pointer)(long) = by_pointer;
    long sum = 0;
    for (int i = 0; i < TIMES; i++) {
        sum += leaf(i);
        sum += pointer(i);
        sum += makes_tail_call(i);
        sum += switches(i);
        sum += returns_twice();
        allocates();
    }
    printf("%ld %ld %d\n", sum, recurses(99), forks_lightly());
    calls_at_once();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, in_thread, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    start_child(argv[0]);
    return 0;
}
