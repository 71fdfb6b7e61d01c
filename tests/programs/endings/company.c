/* Ordinary work, and real bugs, for runs beside sanitizers and other allocators. */
#include "process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

EMPTY_FUNCTION(leaf)

DISTINCT void *allocate_and_spin(void *unused)
{
    for (int i = 0; i < 500; i++) {
        void *volatile block = malloc(100 * (size_t)i + 1);
        leaf();
        free(block);
    }
    spin_ms(60);
    return unused;
}

SCENARIO(threads_and_child)
{
    pthread_t first = start_thread(allocate_and_spin, NULL);
    pthread_t second = start_thread(allocate_and_spin, NULL);
    join_thread(first);
    join_thread(second);
    pid_t child = fork();
    if (child == 0) {
        call_times(leaf, 500);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
}

SCENARIO(with_allocator)
{
    Dl_info owner;
    REQUIRE(dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner));
    puts(owner.dli_fname);
    threads_and_child();
}

SCENARIO(is_terminated)
{
    call_times(leaf, 1000);
    raise(SIGTERM);
}

SCENARIO(bad_pointer)
{
    int *volatile unmapped = (int *)0x120;
    *unmapped = 1;
}

SCENARIO(heap_overflow)
{
    volatile char *volatile block = malloc(8);
    block[8] = 1;
    free((void *)block);
}

static volatile int contested = INT_MAX;

/* ThreadSanitizer can miss two accesses that truly coincide. A relaxed flag keeps them apart
 * without ordering them in its eyes. */
static int is_overwritten;

static void *overwrite(void *unused)
{
    contested = 1;
    __atomic_store_n(&is_overwritten, 1, __ATOMIC_RELAXED);
    return unused;
}

SCENARIO(data_race)
{
    pthread_t thread = start_thread(overwrite, NULL);
    while (!__atomic_load_n(&is_overwritten, __ATOMIC_RELAXED))
        usleep(1000);
    contested = 2;
    join_thread(thread);
}

SCENARIO(signed_overflow)
{
    contested = contested + 1;
}

/* The files that take over the low descriptors must stay empty. */
SCENARIO(closes_every_descriptor)
{
    call_times(leaf, 500);
    closefrom(0);
    for (int expected = 0; expected < 20; expected++)
        REQUIRE(open("bystander", O_WRONLY | O_CREAT | O_APPEND, 0600) == expected);
    allocate_and_spin(NULL);
    if (scenario_arguments[0])
        closefrom(0);
}

SCENARIO_MAIN
