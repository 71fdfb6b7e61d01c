/* All readers on damaged copies of well-formed files. */
#include "fuzz_names.h"
#include "fuzz_readers.h"
#include "model/summary.h"
#include "runner.h"
#include "support/intern.h"
#include "writers/writers.h"

enum { LAYOUTS = 4, SEEDS = 4 * LAYOUTS + 2, ROUNDS = 1000 };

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

/* An inlined lambda from a header, an Ada function, and a static one with folded twins. */
static void store_lines(struct location *location, struct profile *profile)
{
    const char *source = intern("/src/shop.cpp"), *header = intern("/src/caf\xe9.h");
    const struct stored_frame frames[] = {
        {intern("_ZZ4mainENKUliE_clEi"), NULL, {header, 3}, {source, 4}},
        {intern("shop__sum\t\t\tada"), intern("shop.sum"), {source, 7}, {source, 9}},
        {intern("_Z3sumIlEvT_\t_D4shop3sumFiZv | _RNvCs1234_4shop3sum\tshop.cpp\t"),
         intern("sum"),
         {source, 20},
         {header, 21}},
    };
    location->stored = profile_stored_frames(profile, frames, G_N_ELEMENTS(frames));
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
    store_lines((struct location *)frames[0], profile);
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

static void append_words(GString *file, struct gmon_layout layout, const uint64_t *words,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        append_integer(file, words[i], layout.pointer_size, layout.big_endian);
}

/* With wide bins. */
static GString *bsd_seed(struct gmon_layout layout, bool is_old)
{
    enum { BINS = 16, FURTHER_FIELDS = 5 };
    GString *file = g_string_new(NULL);
    append_words(file, layout, (const uint64_t[]){0x1000, 0x1400}, 2);
    size_t fields = is_old ? 1 : 1 + FURTHER_FIELDS;
    const uint32_t header[1 + FURTHER_FIELDS] = {file->len + 4 * fields + sizeof(uint16_t[BINS]),
                                                 0x51879, 1000};
    for (size_t i = 0; i < fields; i++)
        append_integer(file, header[i], sizeof *header, layout.big_endian);
    for (unsigned i = 0; i < BINS; i++)
        append_integer(file, i % 3, sizeof(uint16_t), layout.big_endian);
    append_words(file, layout, (const uint64_t[]){0x1010, 0x1200, 7, 0x1210, 0x1300, 9}, 6);
    return file;
}

static GString *gperftools_seed(struct gmon_layout layout)
{
    static const uint64_t WORDS[] = {0,      3,      0, 10000, 0, 5, 3, 0x1010,
                                     0x5020, 0x9000, 2, 0,     0, 1, 0};
    GString *file = g_string_new(NULL);
    append_words(file, layout, WORDS, G_N_ELEMENTS(WORDS));
    return g_string_append(file, "1000-2000 r-xp 00001000 08:01 12 /bin/prog\n"
                                 "5000-6000 r-xp 00000000 00:00 0 \n");
}

/* Samples that are counted, with a period in microseconds; one has no stack. */
static GString *foreign_pprof_seed(void)
{
    static const char BYTES[] =
        "\x0a\x04\x08\x01\x10\x02"
        "\x12\x0a\x08\x01\x10\x07\x1a\x04\x08\x05\x18\x09"
        "\x12\x02\x10\x02"
        "\x22\x06\x08\x01\x22\x02\x08\x01"
        "\x2a\x04\x08\x01\x10\x05"
        "\x32\x00\x32\x07samples\x32\x05\x63ount\x32\x03\x63pu\x32\x02us\x32\x03tid"
        "\x5a\x04\x08\x03\x10\x04\x60\x64";
    return g_string_new_len(BYTES, sizeof BYTES - 1);
}

static GString *seed_number(unsigned number)
{
    struct gmon_layout layout = {number & 1 ? 4 : 8, number & 2};
    switch (number / LAYOUTS) {
    case 0:
        return gmon_seed(layout);
    case 1:
    case 2:
        return bsd_seed(layout, number / LAYOUTS == 2);
    case 3:
        return gperftools_seed(layout);
    default:
        return number % 2 ? foreign_pprof_seed() : pprof_seed();
    }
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
    g_autoptr(GString) intact = seed_number(_i);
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

START_TEST(damaged_perf_maps_leave_all_code_a_name)
{
    static const char INTACT[] = "1000 40 JS:*first app.js:3:1\n0x1040 0x40 _ZN4shop3sumEv\r\n"
                                 "ffffffffffffff00 100 last\n1060 8 later";
    ck_assert_uint_eq(name_from_perf_map((const uint8_t *)INTACT, strlen(INTACT)), 4);
    uint64_t seed = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) file = g_string_new(INTACT);
        for (unsigned i = 0; i <= round % 3; i++)
            damage(file, &seed);
        name_from_perf_map((const uint8_t *)file->str, file->len);
    }
}

Suite *test_suite(void)
{
    TCase *cases = tcase_create("damage");
    tcase_add_loop_test(cases, damaged_files_are_refused_or_read_consistently, 0, SEEDS);
    tcase_add_test(cases, damaged_perf_maps_leave_all_code_a_name);
    Suite *suite = suite_create("profile readers");
    suite_add_tcase(suite, cases);
    return suite;
}
