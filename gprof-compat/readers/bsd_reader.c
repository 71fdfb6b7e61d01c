/* BSD's layout of gmon.out, which newlib and many boards write: a header, one histogram, and arcs
 * to the end. 4.4BSD added a version and the rate to the header. */
#include "readers/gmon_parser.h"

enum {
    BSD44_VERSION = 0x51879,
    OLD_RATE = 100, /* what gprof assumes on Linux */
    /* Keeps text from passing for the old header, which has no magic number. */
    MOST_OLD_BINS = 1 << 26,
};

/* Leaves the cursor at the bins. */
static bool take_header(struct cursor *in, bool is_old, struct histogram *histogram)
{
    *histogram = (struct histogram){.rate = OLD_RATE};
    histogram->low = take_pointer(in);
    histogram->high = take_pointer(in);
    uint32_t end_of_bins = take_integer(in, sizeof end_of_bins);
    if (!is_old) {
        if (take_integer(in, sizeof(uint32_t)) != BSD44_VERSION)
            return false;
        uint32_t rate = take_integer(in, sizeof rate);
        histogram->rate = rate ? rate : OLD_RATE;
        take_bytes(in, GMON_SPARE_SIZE);
    }
    if (in->ran_out || end_of_bins < in->at || histogram->rate > NS_PER_SECOND)
        return false;
    histogram->bins = (end_of_bins - in->at) / GMON_BYTES_PER_BIN;
    if (histogram->high <= histogram->low)
        return !is_old && !histogram->bins;
    return !is_old || histogram->bins <= MIN(histogram->high - histogram->low, MOST_OLD_BINS);
}

/* As gprof does, this ignores the start of an arc at the end. */
static bool take_body(struct gmon_parser *parser, const struct histogram *histogram, GError **error)
{
    struct cursor *in = &parser->in;
    unsigned pointer_size = in->layout.pointer_size;
    if (!gmon_take_bins(parser, histogram, error))
        return false;
    while ((in->size - in->at) / pointer_size >= 3) {
        if (!gmon_take_arc(parser, pointer_size, error))
            return false;
    }
    return true;
}

static bool ends_with_whole_arcs(const struct cursor *in, const struct histogram *histogram)
{
    uint64_t end = in->at + (uint64_t)histogram->bins * GMON_BYTES_PER_BIN;
    return end <= in->size && (in->size - end) % (UINT64_C(3) * in->layout.pointer_size) == 0;
}

/* With `is_whole`, the old header must also agree with the size of the file. */
static bool find_header(struct cursor *in, bool is_old, bool is_whole, struct histogram *histogram)
{
    for (unsigned i = 0; i < LAYOUT_COUNT; i++) {
        *in = cursor_in_layout(in->data, in->size, i);
        if (take_header(in, is_old, histogram) &&
            (!is_old || !is_whole || ends_with_whole_arcs(in, histogram)))
            return true;
    }
    return false;
}

static bool has_header(const uint8_t *data, size_t size, bool is_old, bool is_whole)
{
    return find_header(&(struct cursor){.data = data, .size = size}, is_old, is_whole,
                       &(struct histogram){0});
}

bool is_bsd44_gmon(const uint8_t *data, size_t size)
{
    return has_header(data, size, false, false);
}

bool may_begin_old_bsd_gmon(const uint8_t *data, size_t size)
{
    return has_header(data, size, true, false);
}

bool is_old_bsd_gmon(const uint8_t *data, size_t size)
{
    return has_header(data, size, true, true);
}

bool read_bsd_gmon(struct profile *profile, const uint8_t *data, size_t size, GError **error)
{
    struct gmon_parser parser = {.in = {.data = data, .size = size}};
    struct histogram histogram;
    if (!find_header(&parser.in, !is_bsd44_gmon(data, size), true, &histogram))
        return fail_truncated(size, error);
    struct gmon_parser dry_run = parser;
    if (!take_body(&dry_run, &histogram, error) ||
        !gmon_begin_adding(&parser, &dry_run, profile, error))
        return false;
    profile->is_foreign = true;
    return take_body(&parser, &histogram, error);
}
