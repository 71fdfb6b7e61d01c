#include "readers/gmon_parser.h"

#include "support/messages.h"

enum {
    PROFIL_SCALE_ONE = 65536, /* profil(3) maps addresses to bins by a fraction of this */
    PROFIL_BIN_WIDTH = 4,     /* as glibc and the BSDs call it */
    PROFIL_MOST_SPARE = 32,   /* the bytes that their bins cover beyond the range */
};

static uint64_t span_of(const struct histogram *histogram)
{
    return histogram->high - histogram->low;
}

static bool has_wide_bins(const struct histogram *histogram)
{
    return span_of(histogram) / histogram->bins > PROFIL_BIN_WIDTH;
}

static bool is_on_runtimes_grid(const struct histogram *histogram)
{
    return span_of(histogram) == (uint64_t)histogram->bins * GMON_BYTES_PER_BIN;
}

static bool is_from_profil(const struct histogram *histogram)
{
    uint64_t covered = (uint64_t)histogram->bins * PROFIL_BIN_WIDTH;
    return span_of(histogram) <= covered && covered - span_of(histogram) < PROFIL_MOST_SPARE;
}

/* From the start of the range. glibc's is not a whole number of bytes a bin, so this repeats the
 * arithmetic by which profil(3) filled them. */
static uint64_t end_of_bin(const struct histogram *histogram, uint64_t bins)
{
    uint64_t span = span_of(histogram), count = histogram->bins;
    if (!is_from_profil(histogram))
        return span / count * bins + (span % count * bins + count - 1) / count;
    float fraction = (float)count * GMON_BYTES_PER_BIN / (float)span;
    uint64_t scale = fraction < 1 ? (uint64_t)(fraction * PROFIL_SCALE_ONE) : PROFIL_SCALE_ONE;
    return MIN((bins * PROFIL_SCALE_ONE + scale - 1) / scale * GMON_BYTES_PER_BIN, span);
}

/* gprof refuses histograms that overlap in part, or whose bins differ in width. */
static void note_grid(struct profile *profile, const struct histogram *histogram)
{
    struct gmon_grid grid = {histogram->low, span_of(histogram), histogram->bins};
    if (is_on_runtimes_grid(histogram) && histogram->bins <= GMON_BLOCK_BINS)
        grid = (struct gmon_grid){0, GMON_BLOCK_BYTES, GMON_BLOCK_BINS};
    if (!profile->first_grid.bins) {
        profile->first_grid = grid;
        if (has_wide_bins(histogram))
            profile->grid_to_write = grid;
    } else if (memcmp(&grid, &profile->first_grid, sizeof grid) != 0) {
        profile->gprof_can_sum = false;
        profile->grid_to_write = (struct gmon_grid){0};
    }
    profile->is_foreign |= !is_on_runtimes_grid(histogram) && !is_from_profil(histogram);
}

/* Of a narrow bin that two functions share, the last byte is the better guess: the first function's
 * part is padding or a return. */
static bool add_bin(struct profile *profile, const struct histogram *histogram, uint32_t bin,
                    uint64_t amount)
{
    uint64_t last = histogram->low + end_of_bin(histogram, bin + UINT64_C(1)) - 1;
    if (!has_wide_bins(histogram))
        return profile_add_sample_at(profile, last, amount);
    return profile_add_wide_bin(profile, histogram->low + end_of_bin(histogram, bin), last, amount);
}

bool gmon_take_bins(struct gmon_parser *parser, const struct histogram *histogram, GError **error)
{
    struct cursor bins = parser->in;
    if (!take_bytes(&parser->in, (uint64_t)histogram->bins * GMON_BYTES_PER_BIN))
        return fail_truncated(parser->in.size, error);
    if (!histogram->bins)
        return true;
    struct profile *profile = parser->profile;
    uint64_t per_unit = histogram->event ? 1 : NS_PER_SECOND, carry = histogram->rate / 2;
    if (profile && !profile_add_sampling(profile, histogram->event,
                                         MAX(per_unit / histogram->rate, 1), histogram->rate))
        return fail_on_other_event(profile, histogram->event, error);
    if (profile)
        note_grid(profile, histogram);
    for (uint32_t bin = 0; bin < histogram->bins; bin++) {
        uint64_t count = take_integer(&bins, GMON_BYTES_PER_BIN);
        parser->entries += count > 0;
        if (!count || !profile)
            continue;
        if (!histogram->event)
            carry = histogram->rate / 2;
        uint64_t amount = gmon_counts_in(count * per_unit, histogram->rate, &carry);
        if (!add_bin(profile, histogram, bin, amount))
            return fail_on_overflow(error);
    }
    return true;
}

/* The file has return addresses, and the profile has addresses within the call. */
bool gmon_take_arc(struct gmon_parser *parser, unsigned count_size, GError **error)
{
    uint64_t caller = take_pointer(&parser->in);
    uint64_t callee = take_pointer(&parser->in);
    uint64_t count = take_integer(&parser->in, count_size);
    if (parser->in.ran_out)
        return fail_truncated(parser->in.size, error);
    parser->entries += count > 0;
    return !parser->profile || !count ||
           profile_add_call_at(parser->profile, caller - 1, callee - 1, count) ||
           fail_on_overflow(error);
}

bool gmon_take_blocks(struct gmon_parser *parser, GError **error)
{
    struct cursor *in = &parser->in;
    for (uint32_t left = take_integer(in, sizeof left); left && !in->ran_out; left--) {
        uint64_t address = take_pointer(in);
        uint64_t count = take_pointer(in);
        parser->entries++;
        if (parser->profile && !profile_add_block_at(parser->profile, address, count))
            return fail_on_overflow(error);
    }
    return !in->ran_out || fail_truncated(in->size, error);
}

bool gmon_begin_adding(struct gmon_parser *parser, const struct gmon_parser *dry_run,
                       struct profile *profile, GError **error)
{
    if (dry_run->entries > MAX_ENTRIES)
        return fail_on_entries(error);
    if (profile->kind == PROFILE_EMPTY)
        profile_make_gmon(profile, parser->in.layout);
    if (!gmon_layouts_equal(profile->layout, parser->in.layout))
        return fail(error, "is from another architecture than the files before it; give only "
                           "files of one program");
    parser->profile = profile;
    return true;
}
