#include "unwind/cache.h"
#include "encode.h"
#include "unwind/unwind.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_ADDRESS = 0x1000, STAMP = 1, CONTENDED = 6 };

static atomic_bool is_over;

/* Every byte is the same, so that a mixture of two stores shows. */
static void store(uint32_t stamp, uintptr_t address)
{
    struct frame_rules rules;
    memset(&rules, (uint8_t)(stamp + address), sizeof rules);
    rules_cache_store(stamp, address, &rules);
}

static bool find(uint32_t stamp, uintptr_t address)
{
    struct frame_rules rules;
    if (!rules_cache_find(stamp, address, &rules))
        return false;
    for (size_t i = 0; i < sizeof rules; i++)
        EXPECT(((uint8_t *)&rules)[i] == (uint8_t)(stamp + address));
    return true;
}

/* The hits in the last of several visits to some addresses. */
static int hits_when_warm(int count)
{
    int hits = 0;
    for (int visit = 0; visit < 8; visit++) {
        uint64_t seed = 3;
        hits = 0;
        for (int i = 0; i < count; i++) {
            uintptr_t address = FIRST_ADDRESS + next_random(&seed) % 1000000;
            if (find(STAMP, address))
                hits++;
            else
                store(STAMP, address);
        }
    }
    return hits;
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

START_TEST(few_addresses_touch_few_pages)
{
    hits_when_warm(1);
    long before = page_faults();
    int hits = hits_when_warm(40);
    long faults = page_faults() - before;
    ck_assert_int_ge(hits, 30);
    ck_assert_int_le(faults, 16); /* a page faults when first read, and when first written */
}
END_TEST

START_TEST(the_cache_grows_to_hold_many)
{
    ck_assert_int_ge(hits_when_warm(600), 540);
}
END_TEST

START_TEST(unloading_forgets_even_rules_that_were_being_decoded)
{
    struct checked_memory memory;
    checked_begin(&memory, 1000);
    uint32_t before = rules_cache_stamp(&memory, FIRST_ADDRESS);
    unwind_forget_code();
    store(before, FIRST_ADDRESS);
    ck_assert(find(before, FIRST_ADDRESS));
    ck_assert(!find(rules_cache_stamp(&memory, FIRST_ADDRESS), FIRST_ADDRESS));
}
END_TEST

static char *closed_page;

static void replace_everything(int number)
{
    (void)number;
    for (int i = 0; i < CONTENDED; i++) {
        EXPECT(!find(STAMP + 1 + i, FIRST_ADDRESS));
        store(STAMP + 1 + i, FIRST_ADDRESS);
        EXPECT(find(STAMP + 1 + i, FIRST_ADDRESS));
    }
    mprotect(closed_page, getpagesize(), PROT_READ | PROT_WRITE);
}

/* A copy to or from these faults halfway, and the handler then plays another thread. */
static struct frame_rules *rules_that_interrupt(void)
{
    size_t size = getpagesize();
    char *pages = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, (uint8_t)(STAMP + FIRST_ADDRESS), 2 * size);
    closed_page = pages + size;
    ck_assert_int_eq(mprotect(closed_page, size, PROT_NONE), 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = replace_everything}, NULL);
    return (struct frame_rules *)(closed_page - 2 * sizeof(uint64_t));
}

START_TEST(rules_replaced_while_being_read_are_a_miss)
{
    store(STAMP, FIRST_ADDRESS);
    ck_assert(find(STAMP, FIRST_ADDRESS));
    ck_assert(!rules_cache_find(STAMP, FIRST_ADDRESS, rules_that_interrupt()));
}
END_TEST

START_TEST(a_stalled_writer_stops_nobody_and_keeps_its_slot)
{
    rules_cache_store(STAMP, FIRST_ADDRESS, rules_that_interrupt());
    ck_assert(find(STAMP, FIRST_ADDRESS));
    ck_assert(find(STAMP + CONTENDED, FIRST_ADDRESS));
}
END_TEST

/* More versions of one address than a set holds, so that they keep replacing one another. */
static void *contend(void *unused)
{
    for (unsigned turn = 0; !is_over; turn++)
        store(1 + turn % CONTENDED, FIRST_ADDRESS);
    return unused;
}

START_TEST(racing_threads_and_forks_see_only_whole_rules)
{
    pthread_t writer;
    ck_assert_int_eq(pthread_create(&writer, NULL, contend, NULL), 0);
    for (int round = 0; round < 20; round++) {
        for (int hits = 0; hits < 10000;) {
            if (!below(16))
                store(1 + below(CONTENDED), FIRST_ADDRESS);
            hits += find(1 + below(CONTENDED), FIRST_ADDRESS);
        }
        pid_t child = fork();
        if (child == 0) {
            store(CONTENDED + 1, FIRST_ADDRESS);
            _exit(!find(CONTENDED + 1, FIRST_ADDRESS));
        }
        int status;
        EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }
    is_over = true;
    pthread_join(writer, NULL);
}
END_TEST

void add_cache_tests(TCase *tests)
{
    tcase_add_test(tests, few_addresses_touch_few_pages);
    tcase_add_test(tests, the_cache_grows_to_hold_many);
    tcase_add_test(tests, unloading_forgets_even_rules_that_were_being_decoded);
    tcase_add_test(tests, rules_replaced_while_being_read_are_a_miss);
    tcase_add_test(tests, a_stalled_writer_stops_nobody_and_keeps_its_slot);
    tcase_add_test(tests, racing_threads_and_forks_see_only_whole_rules);
}
