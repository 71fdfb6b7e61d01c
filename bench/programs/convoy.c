/* Usage: convoy WORKERS
 * Each worker calls from 10,000 places and waits for the others. Then all end at once. */
#include "bench.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc makes room for 3 arcs per 100 bytes of code. */
__asm__(".pushsection .text; .skip 300000; .popsection");

__attribute__((noinline)) void leaf(void)
{
    __asm__ volatile("");
}

#define TEN(calls) calls calls calls calls calls calls calls calls calls calls

__attribute__((noinline)) void serve(void)
{
    TEN(TEN(TEN(TEN(leaf();))))
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    long workers = number_argument(argc, argv, 1);
    int ready[2], go[2];
    if (pipe(ready) || pipe(go))
        err(1, "pipe");
    for (long i = 0; i < workers; i++) {
        pid_t child = fork();
        if (child < 0)
            err(1, "fork");
        if (child > 0)
            continue;
        close(go[1]);
        serve();
        double used = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        exit(write(ready[1], &used, sizeof used) < 0 || read(go[0], &used, 1) != 0);
    }
    double before_ending = 0;
    for (double used; workers > 0; workers--) {
        if (read(ready[0], &used, sizeof used) != sizeof used)
            errx(1, "a worker failed");
        before_ending += used;
    }
    close(go[1]);
    for (int status; wait(&status) > 0;)
        if (status != 0)
            errx(1, "a worker failed");
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    print_figure("seconds to end",
                 in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime) - before_ending);
}
