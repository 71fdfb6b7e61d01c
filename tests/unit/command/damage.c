/* Both readers on damaged copies of well-formed files. */
#include "fuzz_readers.h"
#include "model/summary.h"
#include "runner.h"
#include "support/intern.h"
#include "writers/writers.h"

enum { GMON_SEEDS = 4, ROUNDS = 2000 };

static GString *gmon_seed(struct gmon_layout layout)
{
    struct profile *profile = profile_new();
    profile_make_gmon(profile, layout);
    profile_add_sampling(profile, NULL, NS_PER_SECOND / 1000, 1000);
    profile_add_sample_at(profile, 0x1234, 5000000);
    for (uint64_t i = 1; i < 20; i++) {
        profile_add_call_at(profile, 0x1000 + i, 0x2000, i << 29);
        profile_add_block_at(profile, 0x1000 + i, i);
    }
    GString *file = write_gmon(profile);
    profile_free(profile);
    return file;
}

static GString *pprof_seed(void)
{
    struct profile *profile = profile_new();
    profile_add_sampling(profile, NULL, NS_PER_SECOND / 1000, 1000);
    summary_add(profile->summary, "cpu total: 1.250 s");
    summary_add(profile->summary, "calls: 12");
    struct mapping *mapping = profile_mapping(profile, "/bin/prog", "0123abcd", 0x1000);
    mapping->start = 0x401000;
    mapping->limit = 0x402000;
    const struct location *frames[] = {
        profile_location(profile, mapping, 0x401010, NULL),
        profile_location(profile, NULL, 0x7000, NULL),
        profile_location(profile, NULL, 0, intern("[truncated]")),
    };
    struct process *process = process_in(&profile->processes, 7, 3, "./prog input");
    process_add_summed(process, 1000000, 2);
    const struct labels *labels = profile_labels(
        profile, (struct labels){8, process, NULL, "worker", "inner", "a\\/b/inner"});
    tally_add(&profile->samples, labels, frames, G_N_ELEMENTS(frames), 5000000);
    tally_add(&profile->calls, labels, frames, 2, 12);
    GString *file = gunzip(write_pprof(profile));
    profile_free(profile);
    return file;
}

static void damage(GString *file, uint64_t *seed)
{
    size_t at = next_random(seed) % file->len;
    switch (next_random(seed) % 8) {
    case 0:
        g_string_truncate(file, at + 1);
        break;
    case 1:
        g_string_insert_c(file, at, (char)next_random(seed));
        break;
    case 2:
        memset(file->str + at, 0xff, MIN(file->len - at, 9));
        break;
    default:
        file->str[at] ^= 1 << next_random(seed) % 8;
    }
}

START_TEST(damaged_files_are_refused_or_read_consistently)
{
    g_autoptr(GString) intact =
        _i < GMON_SEEDS ? gmon_seed((struct gmon_layout){_i & 1 ? 4 : 8, _i & 2}) : pprof_seed();
    ck_assert(read_and_check((const uint8_t *)intact->str, intact->len));
    uint64_t seed = _i;
    unsigned accepted = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) file = g_string_new_len(intact->str, intact->len);
        for (unsigned i = 0; i <= round % 3; i++)
            damage(file, &seed);
        /* With no room after the data, so that an overrun is seen. */
        uint8_t *exact = g_memdup2(file->str, file->len);
        accepted += read_and_check(exact, file->len);
        g_free(exact);
    }
    ck_assert(accepted > 0 && accepted < ROUNDS);
}

Suite *test_suite(void)
{
    TCase *cases = tcase_create("damage");
    tcase_add_loop_test(cases, damaged_files_are_refused_or_read_consistently, 0, GMON_SEEDS + 1);
    Suite *suite = suite_create("profile readers");
    suite_add_tcase(suite, cases);
    return suite;
}
