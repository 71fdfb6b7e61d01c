/* What the measured programs share. None of it calls the -pg hook. */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

void moncontrol(int mode);

/* Kept whole and aligned, so that every build has the same calls in the same layout. */
#define MEASURED __attribute__((noinline, aligned(64)))
#define HELPER static inline __attribute__((always_inline, no_instrument_function))

/* Of 256 bytes each, with a call of the hook. They never run. */
#define TEN_THOUSAND_FUNCTIONS                                                                     \
    __asm__(".pushsection .text\n"                                                                 \
            ".rept 10000\n"                                                                        \
            ".p2align 8\n"                                                                         \
            ".cfi_startproc\n"                                                                     \
            "call *__fentry__@GOTPCREL(%rip)\n"                                                    \
            "ret\n"                                                                                \
            ".cfi_endproc\n"                                                                       \
            ".endr\n"                                                                              \
            ".popsection")

HELPER long number_argument(int argc, char **argv, int index)
{
    if (index >= argc)
        errx(2, "argument %d is missing", index);
    return strtol(argv[index], NULL, 10);
}

HELPER double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

HELPER double in_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

HELPER double process_cpu(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

HELPER void print_figure(const char *name, double value)
{
    fprintf(stderr, "%s: %.9f\n", name, value);
}

HELPER void burn_cpu(double seconds)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    do {
        for (int step = 0; step < 50000; step++)
            __asm__ volatile("");
    } while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end);
}

/* Starts them all, then joins them all. */
HELPER void run_threads(long count, void *(*routine)(void *))
{
    pthread_t threads[count];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, routine, NULL) != 0)
            errx(1, "cannot create thread %ld", i);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

#endif
