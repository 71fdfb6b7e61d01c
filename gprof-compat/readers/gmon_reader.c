/* GNU's layout of gmon.out: a cookie, then records with tags. */
#include "readers/gmon_parser.h"

#include "support/intern.h"
#include "support/messages.h"

static bool fail_corrupt(const struct gmon_parser *parser, const char *what, GError **error)
{
    return fail(error, "corrupt: %s before byte %zu; profile the program again", what,
                parser->in.at);
}

static bool is_time_unit(const char *unit)
{
    g_autofree char *lower = g_ascii_strdown(unit, -1);
    return g_str_has_prefix(GMON_TIME_UNIT, lower);
}

static bool take_histogram(struct gmon_parser *parser, GError **error)
{
    struct cursor *in = &parser->in;
    struct histogram histogram = {0};
    histogram.low = take_pointer(in);
    histogram.high = take_pointer(in);
    histogram.bins = take_integer(in, sizeof histogram.bins);
    histogram.rate = take_integer(in, sizeof histogram.rate);
    const uint8_t *unit_field = take_bytes(in, GMON_UNIT_SIZE + 1);
    if (!unit_field)
        return fail_truncated(in->size, error);
    char unit[GMON_UNIT_SIZE + 1] = {0};
    g_strstrip(memcpy(unit, unit_field, GMON_UNIT_SIZE));

    bool has_range = histogram.high > histogram.low;
    if (parser->is_lenient ? histogram.bins && !has_range
                           : !has_range || histogram.bins > histogram.high - histogram.low)
        return fail_corrupt(parser, "a histogram with an impossible range", error);
    if (histogram.rate > NS_PER_SECOND ||
        (!parser->is_lenient && (histogram.rate == 0 || !g_ascii_isalpha(unit[0]))))
        return fail_corrupt(parser, "a histogram with an impossible rate or unit", error);
    if (parser->profile && (!histogram.rate || !is_time_unit(unit)))
        histogram.event = intern(histogram.rate ? unit : "samples");
    histogram.rate = MAX(histogram.rate, 1);
    return gmon_take_bins(parser, &histogram, error);
}

static bool take_record(struct gmon_parser *parser, GError **error)
{
    uint64_t tag = take_integer(&parser->in, 1);
    if (parser->in.ran_out)
        return fail_truncated(parser->in.size, error);
    if (tag == GMON_HISTOGRAM)
        return take_histogram(parser, error);
    if (tag == GMON_ARC)
        return gmon_take_arc(parser, sizeof(uint32_t), error);
    if (tag == GMON_BASIC_BLOCKS)
        return gmon_take_blocks(parser, error);
    return fail_corrupt(parser, "a record of unknown type", error);
}

static bool take_file(struct gmon_parser *parser, GError **error)
{
    struct cursor *in = &parser->in;
    take_bytes(in, GMON_COOKIE_SIZE);
    uint32_t version = take_integer(in, sizeof version);
    if (version > GMON_VERSION)
        return fail(error, "is corrupt, or not gmon.out version 1; profile the program again");
    take_bytes(in, GMON_SPARE_SIZE);
    do {
        if (!take_record(parser, error))
            return false;
    } while (in->at < in->size);
    return true;
}

bool is_gmon(const uint8_t *data, size_t size)
{
    return size >= GMON_COOKIE_SIZE && memcmp(data, GMON_COOKIE, GMON_COOKIE_SIZE) == 0;
}

/* The header does not give the pointer size, but only the right one leads to the end of the file.
 * If none does, the one that came furthest explains the damage. */
bool read_gmon(struct profile *profile, const uint8_t *data, size_t size, GError **error)
{
    struct gmon_parser likeliest = {.in = cursor_in_layout(data, size, 0)};
    size_t furthest = 0;
    for (unsigned i = 0; i < 2 * LAYOUT_COUNT; i++) {
        struct gmon_parser parser = {cursor_in_layout(data, size, i % LAYOUT_COUNT),
                                     .is_lenient = i >= LAYOUT_COUNT};
        struct gmon_parser dry_run = parser;
        if (take_file(&dry_run, NULL))
            return gmon_begin_adding(&parser, &dry_run, profile, error) &&
                   take_file(&parser, error);
        if (!parser.is_lenient && dry_run.in.at > furthest) {
            furthest = dry_run.in.at;
            likeliest = parser;
        }
    }
    return take_file(&likeliest, error);
}
