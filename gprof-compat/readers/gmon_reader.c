#include "readers/readers.h"

#include "model/gmon_format.h"
#include "support/intern.h"
#include "support/messages.h"

/* profil(3) maps addresses to bins by a fraction with this denominator. */
enum { PROFIL_SCALE_ONE = 65536 };

struct parser {
    const uint8_t *data;
    size_t size, at;
    struct gmon_layout layout;
    bool ran_out;
    struct profile *profile; /* NULL on a dry run */
};

struct histogram {
    uint64_t low, high;
    uint32_t bins, rate;
    const char *event;
};

static const uint8_t *take_bytes(struct parser *parser, uint64_t size)
{
    if (parser->ran_out || size > parser->size - parser->at) {
        parser->ran_out = true;
        return NULL;
    }
    parser->at += size;
    return parser->data + parser->at - size;
}

static uint64_t decode(const struct parser *parser, const uint8_t *bytes, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | bytes[parser->layout.big_endian ? i : size - 1 - i];
    return value;
}

static uint64_t take(struct parser *parser, unsigned size)
{
    const uint8_t *bytes = take_bytes(parser, size);
    return bytes ? decode(parser, bytes, size) : 0;
}

static uint64_t take_pointer(struct parser *parser)
{
    return take(parser, parser->layout.pointer_size);
}

static bool fail_truncated(const struct parser *parser, GError **error)
{
    return fail(error,
                "truncated: it ends within a record, after %zu bytes; copy it again, or profile "
                "the program again",
                parser->size);
}

static bool fail_corrupt(const struct parser *parser, const char *what, GError **error)
{
    return fail(error, "corrupt: %s before byte %zu; profile the program again", what, parser->at);
}

/* glibc's range is not a whole number of bytes a bin, so this repeats the arithmetic by which
 * profil(3) filled them. Of a bin that two functions share, the last byte is the better guess:
 * the first function's part is padding or a return. */
static uint64_t last_address_of_bin(const struct histogram *histogram, uint32_t bin)
{
    uint64_t span = histogram->high - histogram->low;
    float fraction = (float)histogram->bins * GMON_BIN_SIZE / (float)span;
    uint64_t scale = fraction < 1 ? (uint64_t)(fraction * PROFIL_SCALE_ONE) : PROFIL_SCALE_ONE;
    scale = MAX(scale, 1);
    uint64_t end = ((bin + UINT64_C(1)) * PROFIL_SCALE_ONE + scale - 1) / scale * GMON_BIN_SIZE;
    return histogram->low + MIN(end, span) - 1;
}

/* gprof refuses histograms that overlap in part, or whose bins differ in width. */
static void note_grid(struct profile *profile, const struct histogram *histogram)
{
    uint64_t span = histogram->high - histogram->low;
    bool on_fixed_grid = span == (uint64_t)histogram->bins * GMON_BIN_SIZE;
    uint64_t grid = on_fixed_grid ? 1 : histogram->high;
    if (profile->histogram_grid && profile->histogram_grid != grid)
        profile->gprof_can_sum = false;
    profile->histogram_grid = grid;
}

static bool add_histogram(const struct parser *parser, const struct histogram *histogram,
                          const uint8_t *bins, GError **error)
{
    struct profile *profile = parser->profile;
    uint64_t per_unit = histogram->event ? 1 : NS_PER_SECOND;
    if (!profile_add_sampling(profile, histogram->event, MAX(per_unit / histogram->rate, 1),
                              histogram->rate))
        return fail_on_other_event(profile, histogram->event, error);
    note_grid(profile, histogram);
    for (uint32_t bin = 0; bin < histogram->bins; bin++) {
        uint64_t count = decode(parser, bins + (size_t)bin * GMON_BIN_SIZE, GMON_BIN_SIZE);
        uint64_t amount = count ? (count * per_unit + histogram->rate / 2) / histogram->rate : 0;
        if (amount && !profile_add_sample_at(profile, last_address_of_bin(histogram, bin), amount))
            return fail_on_overflow(error);
    }
    return true;
}

static bool parse_histogram(struct parser *parser, GError **error)
{
    struct histogram histogram = {0};
    histogram.low = take_pointer(parser);
    histogram.high = take_pointer(parser);
    histogram.bins = take(parser, sizeof histogram.bins);
    histogram.rate = take(parser, sizeof histogram.rate);
    const uint8_t *unit_field = take_bytes(parser, GMON_UNIT_SIZE + 1);
    if (!unit_field)
        return fail_truncated(parser, error);
    char unit[GMON_UNIT_SIZE + 1] = {0};
    memcpy(unit, unit_field, GMON_UNIT_SIZE);
    if (histogram.high <= histogram.low || histogram.bins > histogram.high - histogram.low)
        return fail_corrupt(parser, "a histogram with an impossible range", error);
    if (histogram.rate == 0 || histogram.rate > NS_PER_SECOND || !g_ascii_isalpha(unit[0]))
        return fail_corrupt(parser, "a histogram with an impossible rate or unit", error);

    const uint8_t *bins = take_bytes(parser, (uint64_t)histogram.bins * GMON_BIN_SIZE);
    if (!bins)
        return fail_truncated(parser, error);
    if (!parser->profile)
        return true;
    histogram.event = g_str_equal(unit, GMON_TIME_UNIT) ? NULL : intern(unit);
    return add_histogram(parser, &histogram, bins, error);
}

/* The file has return addresses, and the profile has addresses within the call. */
static bool parse_arc(struct parser *parser, GError **error)
{
    uint64_t caller = take_pointer(parser);
    uint64_t callee = take_pointer(parser);
    uint64_t count = take(parser, sizeof(uint32_t));
    if (parser->ran_out)
        return fail_truncated(parser, error);
    return !parser->profile || !count ||
           profile_add_call_at(parser->profile, caller - 1, callee - 1, count) ||
           fail_on_overflow(error);
}

static bool parse_blocks(struct parser *parser, GError **error)
{
    for (uint32_t left = take(parser, sizeof left); left && !parser->ran_out; left--) {
        uint64_t address = take_pointer(parser);
        uint64_t count = take_pointer(parser);
        if (parser->profile && !profile_add_block_at(parser->profile, address, count))
            return fail_on_overflow(error);
    }
    return !parser->ran_out || fail_truncated(parser, error);
}

static bool parse_records(struct parser *parser, GError **error)
{
    static bool (*const PARSERS[])(struct parser *, GError **) = {
        [GMON_HISTOGRAM] = parse_histogram,
        [GMON_ARC] = parse_arc,
        [GMON_BLOCKS] = parse_blocks,
    };
    do {
        uint64_t tag = take(parser, 1);
        if (parser->ran_out)
            return fail_truncated(parser, error);
        if (tag >= G_N_ELEMENTS(PARSERS))
            return fail_corrupt(parser, "a record of unknown type", error);
        if (!PARSERS[tag](parser, error))
            return false;
    } while (parser->at < parser->size);
    return true;
}

static bool parse_header(struct parser *parser, GError **error)
{
    take_bytes(parser, GMON_COOKIE_SIZE);
    uint32_t version = take(parser, sizeof version);
    if (!take_bytes(parser, GMON_SPARE_SIZE))
        return fail_truncated(parser, error);
    parser->layout.big_endian = version == GUINT32_SWAP_LE_BE(GMON_VERSION);
    if (version != GMON_VERSION && !parser->layout.big_endian)
        return fail(error, "is corrupt, or not gmon.out version 1; profile the program again");
    return true;
}

/* The header does not give the pointer size, but only the right one leads to the end of the file.
 * If neither does, the one that came further explains the damage. */
static bool find_pointer_size(struct parser *parser, GError **error)
{
    struct parser wide = *parser, narrow = *parser;
    wide.layout.pointer_size = sizeof(uint64_t);
    narrow.layout.pointer_size = sizeof(uint32_t);
    bool fits_wide = parse_records(&wide, NULL);
    bool fits_narrow = !fits_wide && parse_records(&narrow, NULL);
    parser->layout = fits_narrow || narrow.at > wide.at ? narrow.layout : wide.layout;
    return fits_wide || fits_narrow || parse_records(parser, error);
}

bool read_gmon(struct profile *profile, const uint8_t *data, size_t size, GError **error)
{
    struct parser parser = {.data = data, .size = size};
    if (!parse_header(&parser, error) || !find_pointer_size(&parser, error))
        return false;
    if (profile->kind == PROFILE_EMPTY)
        profile_make_gmon(profile, parser.layout);
    if (!gmon_layouts_equal(profile->layout, parser.layout))
        return fail(error, "is from another architecture than the files before it; give only "
                           "files of one program");
    parser.profile = profile;
    return parse_records(&parser, error);
}
