/* Stacks, threads and processes for the full profile to tell apart. */
#include "process.h"

#include <gmon2.h>
#include <sys/mman.h>

EMPTY_FUNCTION(leaf)

DISTINCT void work(long milliseconds)
{
    if (milliseconds)
        spin_ms((double)milliseconds);
}

DISTINCT void cheap(void)
{
    work(0);
}

DISTINCT void costly(void)
{
    work(120);
    __asm__ volatile("");
}

SCENARIO(cheap_and_costly)
{
    call_times(leaf, 1000);
    cheap();
    costly();
    __asm__ volatile("");
}

SCENARIO(only_calls)
{
    call_times(leaf, 1000);
    printf("%d\n", getpid());
}

static long comparisons;

DISTINCT int compare(const void *left, const void *right)
{
    comparisons++;
    return memcmp(left, right, 1);
}

SCENARIO(sorts)
{
    static char bytes[20000];
    for (CPU_MS(120)) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(i * 37);
        qsort(bytes, sizeof bytes, 1, compare);
    }
    printf("%ld\n", comparisons);
}

DISTINCT void descend(long depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 1)
        descend(depth - 1);
    else
        work(50);
    __asm__ volatile("");
}

SCENARIO(recurses)
{
    descend(number_argument(0));
}

static void print_resident_kib(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    REQUIRE(status);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", 8) == 0)
            printf("%ld\n", strtol(line + 8, NULL, 10));
    fclose(status);
}

SCENARIO(repeats_one_deep_stack)
{
    for (int i = 0; i < 12; i++) {
        descend(100);
        if (i == 1 || i == 11)
            print_resident_kib();
    }
}

SCENARIO(repeats_one_region)
{
    for (int i = 1; i <= 300000; i++) {
        gmon2_region_begin("request");
        leaf();
        gmon2_region_end();
        if (i == 1000 || i == 300000)
            print_resident_kib();
    }
}

DISTINCT void *named_worker(void *name)
{
    pthread_setname_np(pthread_self(), name);
    call_times(leaf, 100 * (long)strlen(name));
    work(20 * (long)strlen(name));
    printf("%s %d\n", (char *)name, gettid());
    return NULL;
}

static pthread_barrier_t finished;

static void *work_and_stay(void *name)
{
    named_worker(name);
    pthread_barrier_wait(&finished);
    pause();
    return NULL;
}

SCENARIO(named_threads)
{
    pthread_barrier_init(&finished, NULL, 2);
    join_thread(start_thread(named_worker, "ended"));
    start_thread(work_and_stay, "running");
    pthread_barrier_wait(&finished);
    named_worker("top");
}

DISTINCT void *brief_worker(void *unused)
{
    pthread_setname_np(pthread_self(), "brief");
    leaf();
    return unused;
}

SCENARIO(many_threads)
{
    for (int i = 0; i < 1200; i++)
        join_thread(start_thread(brief_worker, NULL));
}

SCENARIO(touches_pages)
{
    size_t page = (size_t)getpagesize();
    volatile char *pages = mmap(NULL, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    for (int i = 0; i < 20000; i++) {
        *pages = 1;
        madvise((void *)pages, page, MADV_DONTNEED);
    }
}

SCENARIO_MAIN
