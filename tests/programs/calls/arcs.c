/* Who called whom, and how often. */
#include "fiber.h"
#include "many_arcs.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/resource.h>

static long comparisons;

EMPTY_FUNCTION(leaf)

SCENARIO(every_arc)
{
    for (int round = 0; round < 3; round++)
        walk_arcs(0, TARGETS);
}

SCENARIO(two_sites)
{
    call_times(leaf, 300);
    call_times(leaf, 500);
}

SCENARIO(past_32_bits)
{
    for (long long i = 0; i < (1LL << 32) + 12345; i++)
        leaf();
}

DISTINCT int descend(int depth) // NOLINT(misc-no-recursion)
{
    int reached = depth ? descend(depth - 1) + 1 : 0;
    __asm__ volatile("" : "+r"(reached));
    return reached;
}

SCENARIO(recursion)
{
    REQUIRE(descend(20000) == 20000);
}

DISTINCT int by_letter(const void *a, const void *b)
{
    comparisons++;
    return *(const char *)a - *(const char *)b;
}

DISTINCT void on_signal(int number)
{
    (void)number;
}

SCENARIO(called_from_outside)
{
    char letters[] = "the five boxing wizards jump quickly over a lazy dog";
    qsort(letters, strlen(letters), 1, by_letter);
    signal(SIGUSR2, on_signal);
    for (int i = 0; i < 17; i++)
        raise(SIGUSR2);
    printf("%ld\n", comparisons);
}

DISTINCT void grow_table(void)
{
    walk_arcs(0, 64);
}

SCENARIO(on_small_fiber)
{
    run_on_fiber(grow_table, 1024);
}

DISTINCT void *grow_table_on_thread(void *argument)
{
    grow_table();
    return argument;
}

SCENARIO(on_smallest_thread)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    REQUIRE(pthread_create(&thread, &attributes, grow_table_on_thread, NULL) == 0);
    join_thread(thread);
}

/* The address space cannot grow during the calls, nor afterwards unless the argument is "lifted".
 */
SCENARIO(out_of_memory)
{
    struct rlimit limit;
    call_times(leaf, 1000);
    REQUIRE(getrlimit(RLIMIT_AS, &limit) == 0);
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max}) == 0);
    errno = EDOM;
    walk_arcs(0, TARGETS);
    REQUIRE(errno == EDOM);
    if (strcmp(scenario_arguments[0], "lifted") == 0) {
        REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
        call_times(leaf, 100000);
    }
}

SCENARIO_MAIN
