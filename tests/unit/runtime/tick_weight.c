#include "sample/tick_weight.h"
#include "runner.h"

enum { TICK = 4000, THREADS = 5000 };

/* Runs threads that meet `met` of every 100 ticks, and returns the weight of their samples. */
static int64_t weight_of_threads(uint64_t seed, uintptr_t routine, uint64_t length, unsigned met)
{
    uint64_t total = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        struct tick_weight weight = {0};
        for (uint64_t now = next_random(&seed) % TICK; now < length; now += TICK)
            if (next_random(&seed) % 100 < met)
                total += tick_weight_take(&weight, routine, now, TICK);
        tick_weight_close(&weight, routine, length);
    }
    return total;
}

START_TEST(totals_are_right_however_many_ticks_are_missed)
{
    const int64_t lengths[] = {300, 1000, 4000, 6000, 50000};
    int64_t length = lengths[_i % 5], truth = length * THREADS;
    int64_t weight = weight_of_threads(_i, 1, length, _i < 5 ? 100 : 40);
    ck_assert_int_lt(truth - weight, truth / 50);
    ck_assert_int_le(weight - truth, TICK);
}
END_TEST

START_TEST(one_routine_is_not_charged_for_another)
{
    ck_assert_int_eq(weight_of_threads(1, 1, 1000, 0), 0);
    struct tick_weight weight = {0};
    ck_assert_uint_eq(tick_weight_take(&weight, 2, 100, TICK), TICK);
    ck_assert_uint_eq(tick_weight_take(&weight, 2, 90100, TICK), 90000);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tick weights");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, totals_are_right_however_many_ticks_are_missed, 0, 10);
    tcase_add_test(tests, one_routine_is_not_charged_for_another);
    suite_add_tcase(suite, tests);
    return suite;
}
