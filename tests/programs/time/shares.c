/* Known amounts of CPU time in the program's own code. */
#include "calls/unseen_thread.h"

#include <fcntl.h>
#include <gmon2.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <threads.h>
#include <unistd.h>

EMPTY_FUNCTION(leaf)
SPINNING_FUNCTION(busy, 150)
SPINNING_FUNCTION(twice_as_busy, 300)
SPINNING_FUNCTION(unrecorded, 100)

static sem_t finished;

DISTINCT void *run_busy(void *argument)
{
    busy();
    return argument;
}

SCENARIO(few_calls)
{
    call_times(leaf, 10);
}

SCENARIO(one_thread)
{
    few_calls();
    busy();
}

SCENARIO(second_thread)
{
    few_calls();
    join_thread(start_thread(run_busy, NULL));
}

SCENARIO(side_by_side)
{
    pthread_t thread = start_thread(run_busy, NULL);
    twice_as_busy();
    join_thread(thread);
}

SCENARIO(unseen_thread)
{
    join_thread(start_unseen_thread(run_busy, NULL));
}

DISTINCT int run_busy_c11(void *argument)
{
    return run_busy(argument) != NULL;
}

SCENARIO(c11_thread)
{
    thrd_t thread;
    REQUIRE(thrd_create(&thread, run_busy_c11, NULL) == thrd_success);
    REQUIRE(thrd_join(thread, NULL) == thrd_success);
}

DISTINCT void *outlive_main(void *argument)
{
    busy();
    sem_post(&finished);
    pause();
    return argument;
}

SCENARIO(thread_alive_at_exit)
{
    sem_init(&finished, 0, 0);
    start_thread(outlive_main, NULL);
    REQUIRE(sem_wait(&finished) == 0);
}

DISTINCT void sleeps(void)
{
    REQUIRE(usleep(100000) == 0);
}

SCENARIO(sleep_then_work)
{
    sleeps();
    busy();
}

/* Returns the time really used, since so short a spin overshoots. */
PART_OF_CALLER double work_for_about(double duration)
{
    double start = thread_cpu_ms();
    spin_ms(duration);
    return thread_cpu_ms() - start;
}

SPINNING_FUNCTION(in_region, 1.5)

/* Of uneven length, or two rounds would keep in step with a 4 ms tick. */
DISTINCT void between_regions(int round)
{
    spin_ms(0.1 * (1 + round * round % 11));
}

SCENARIO(short_regions)
{
    for (int i = 0; i < 250; i++) {
        moncontrol(0);
        between_regions(i);
        moncontrol(1);
        in_region();
    }
}

DISTINCT void *brief(void *total)
{
    *(double *)total += work_for_about(0.6);
    return NULL;
}

/* Prints the seconds that the threads worked. */
SCENARIO(short_threads)
{
    double total = 0;
    while (total < 700)
        join_thread(start_thread(brief, &total));
    printf("%f\n", total / 1000);
}

DISTINCT void *one_millisecond(void *total)
{
    *(double *)total += work_for_about(1);
    return NULL;
}

/* Two at a time. Prints the seconds that the threads worked. */
SCENARIO(thousands_of_threads)
{
    double totals[2] = {0, 0};
    for (int i = 0; i < 1000; i++) {
        pthread_t first = start_thread(one_millisecond, &totals[0]);
        join_thread(start_thread(one_millisecond, &totals[1]));
        join_thread(first);
    }
    printf("%f\n", (totals[0] + totals[1]) / 1000);
}

/* Bursts of 1 to 3 ms between sleeps, so that the core changes hands between ticks. */
SCENARIO(crowds_the_core)
{
    for (unsigned burst = getpid();; burst++) {
        spin_ms(1 + burst % 3);
        usleep(1000);
    }
}

DISTINCT void wide(void)
{
    __asm__ volatile(".rept 8000\n nop\n .endr");
}

SCENARIO(thinly_spread)
{
    for (CPU_MS(150))
        call_times(wide, 200);
}

DISTINCT void *work_switched_off(void *argument)
{
    gmon2_thread_control(0);
    unrecorded();
    return argument;
}

SCENARIO(one_thread_off)
{
    pthread_t thread = start_thread(work_switched_off, NULL);
    busy();
    join_thread(thread);
}

SCENARIO(switched_on_later)
{
    unrecorded();
    moncontrol(1);
    one_thread();
}

SPINNING_FUNCTION(sixty, 12)
SPINNING_FUNCTION(thirty, 6)
SPINNING_FUNCTION(ten, 2)

SCENARIO(brief_system_calls)
{
    for (CPU_MS(10))
        getppid();
}

SCENARIO(twenty_ms)
{
    sixty();
    thirty();
    ten();
}

PART_OF_CALLER void spin_while_within_each_ms(long from_ns, long to_ns)
{
    struct timespec now;
    do {
        for (int i = 0; i < 2000; i++)
            __asm__ volatile("");
        clock_gettime(CLOCK_MONOTONIC, &now);
    } while (now.tv_nsec % 1000000 >= from_ns && now.tv_nsec % 1000000 < to_ns);
}

DISTINCT void early_in_each_ms(void)
{
    spin_while_within_each_ms(0, 300000);
}

DISTINCT void late_in_each_ms(void)
{
    spin_while_within_each_ms(300000, 1000000);
}

SCENARIO(paced_by_the_clock)
{
    for (int i = 0; i < 600; i++) {
        early_in_each_ms();
        late_in_each_ms();
    }
}

SCENARIO(thread_without_descriptors)
{
    busy();
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    int last = -1;
    for (int descriptor; (descriptor = open("/dev/null", O_RDONLY)) >= 0;)
        last = descriptor;
    join_thread(start_thread(run_busy, NULL));
    close(last);
    close(last - 1);
}

PART_OF_CALLER void touch_fresh_pages(size_t count)
{
    size_t page = sysconf(_SC_PAGESIZE), size = count * page;
    char *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(area != MAP_FAILED);
    madvise(area, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)area)[i * page] = 1;
    munmap(area, size);
}

DISTINCT void many_faults(void)
{
    touch_fresh_pages(15000);
}

DISTINCT void *few_faults(void *argument)
{
    touch_fresh_pages(5000);
    return argument;
}

SCENARIO(page_faults)
{
    /* The kernel serves the vDSO's first fault only if no signal is pending. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    many_faults();
    join_thread(start_thread(few_faults, NULL));
    busy();
}

SCENARIO_MAIN
