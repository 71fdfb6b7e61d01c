/* A simulated thread, whose true times are known, is looked at as the watcher would. */
#include "watch/timeline.h"
#include "runner.h"

enum { US = 1000, MS = 1000 * US, KINDS = 2 };

struct simulation {
    GRand *random;
    struct timeline timeline;
    struct run_counters counters;
    int64_t now, next_look;
    int64_t truth[KINDS], found[KINDS];
};

static struct simulation begin(guint32 seed)
{
    struct simulation simulation = {g_rand_new_with_seed(seed), .counters.turns = 1};
    timeline_begin(&simulation.timeline, (struct look){.counters = simulation.counters});
    return simulation;
}

/* A look at a brief wait mostly finds the thread running again. */
static void pass(struct simulation *simulation, int64_t time, int64_t *wait)
{
    bool is_brief = wait && time < 50 * US;
    for (simulation->now += time; simulation->next_look < simulation->now;) {
        bool is_missed = is_brief && g_rand_int_range(simulation->random, 0, 8);
        struct look look = {simulation->next_look, simulation->counters, is_missed ? NULL : wait,
                            is_brief};
        if (timeline_is_unchanged(&simulation->timeline, &look.counters) &&
            simulation->timeline.last.wait == look.wait)
            timeline_extend(&simulation->timeline, look.time);
        else
            timeline_add(&simulation->timeline, look);
        simulation->next_look += g_rand_int_range(simulation->random, MS / 2, MS * 3 / 2);
    }
}

static void run_and_wait(struct simulation *simulation, int64_t run, int kind, int64_t wait)
{
    pass(simulation, run, NULL);
    simulation->counters.ran += run;
    pass(simulation, wait, &simulation->found[kind]);
    simulation->counters.turns++;
    simulation->truth[kind] += wait;
}

static void assert_within_5_percent(struct simulation *simulation)
{
    timeline_end(&simulation->timeline, simulation->now);
    g_rand_free(simulation->random);
    for (int kind = 0; kind < KINDS; kind++)
        ck_assert_int_lt(ABS(simulation->found[kind] - simulation->truth[kind]),
                         simulation->truth[kind] / 20);
}

START_TEST(waits_of_a_millisecond_in_turn)
{
    struct simulation simulation = begin(_i);
    for (int round = 0; round < 4000; round++)
        run_and_wait(&simulation, 300 * US, round % KINDS, MS);
    assert_within_5_percent(&simulation);
}

START_TEST(brief_waits_between_long_ones)
{
    struct simulation simulation = begin(_i);
    for (int round = 0; round < 3; round++) {
        run_and_wait(&simulation, MS, 0, 200 * MS);
        for (int brief = 0; brief < 30000; brief++)
            run_and_wait(&simulation, 20 * US, 1, 20 * US);
    }
    run_and_wait(&simulation, MS, 0, 200 * MS);
    assert_within_5_percent(&simulation);
}

START_TEST(brief_waits_that_are_never_met)
{
    struct simulation simulation = begin(_i);
    for (int brief = 0; brief < 30000; brief++) {
        simulation.counters.ran += 20 * US;
        simulation.counters.turns++;
        simulation.truth[0] += 15 * US;
        pass(&simulation, 35 * US, NULL);
        simulation.found[0] += timeline_take_unmet(&simulation.timeline);
    }
    run_and_wait(&simulation, MS, 1, 400 * MS);
    assert_within_5_percent(&simulation);
}

Suite *test_suite(void)
{
    TCase *cases = tcase_create("timeline");
    tcase_add_loop_test(cases, waits_of_a_millisecond_in_turn, 0, 20);
    tcase_add_loop_test(cases, brief_waits_between_long_ones, 0, 20);
    tcase_add_loop_test(cases, brief_waits_that_are_never_met, 0, 20);
    Suite *suite = suite_create("timeline");
    suite_add_tcase(suite, cases);
    return suite;
}
