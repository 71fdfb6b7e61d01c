/* The CPU profile of gperftools, which is pprof's older format. It is in words of the target: a
 * header, a count and a stack for each sample, a trailer, and then the text of /proc/self/maps. */
#include "readers/cursor.h"
#include "readers/readers.h"

#include "support/messages.h"
#include "support/order.h"

enum { HEADER_WORDS = 3, NS_PER_US = 1000 };

struct range {
    uint64_t start, limit, file_offset;
    const char *path;
    struct mapping *mapping; /* once it is used */
};

struct reader {
    struct profile *profile;
    struct cursor in;
    uint64_t period;
    GArray *ranges; /* by address */
};

/* Leaves the cursor at the period. */
static bool find_layout(struct cursor *in)
{
    for (unsigned i = 0; i < LAYOUT_COUNT; i++) {
        *in = cursor_in_layout(in->data, in->size, i);
        uint64_t count = take_pointer(in), words = take_pointer(in), version = take_pointer(in);
        if (count == 0 && words == HEADER_WORDS && version == 0 && !in->ran_out)
            return true;
    }
    return false;
}

bool is_gperftools(const uint8_t *data, size_t size)
{
    return find_layout(&(struct cursor){.data = data, .size = size});
}

/* Leaves the cursor at the text. The trailer is a sample that counts nothing. */
static bool skip_samples(struct cursor *in, GError **error)
{
    for (uint64_t count = 1, frames = 0; count;) {
        count = take_pointer(in);
        uint64_t depth = take_pointer(in);
        if (depth > MAX_STACK_DEPTH)
            return fail(error, "corrupt: it has a stack of more than %d frames", MAX_STACK_DEPTH);
        if (!take_bytes(in, depth * in->layout.pointer_size))
            return fail(error, "truncated: it ends before its list of libraries; the program must "
                               "exit normally, or call ProfilerStop");
        if ((frames += depth + 1) > MAX_ENTRIES)
            return fail_on_entries(error);
    }
    return true;
}

static int compare_ranges(const void *first, const void *second)
{
    return ORDER(((const struct range *)first)->start, ((const struct range *)second)->start);
}

static uint64_t hex_at(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return g_ascii_strtoull(digits, NULL, 16);
}

static void clear_range(void *range)
{
    g_free((char *)((struct range *)range)->path);
}

static void read_ranges(struct reader *reader, const char *text, size_t size)
{
    enum { START = 1, LIMIT, OFFSET, PATH };
    g_autoptr(GRegex) line = g_regex_new(
        "^ *([0-9a-f]++)-([0-9a-f]++) ..x. ([0-9a-f]++) [0-9a-f:]++ [0-9]++ *+([^\\r\\n]*)",
        G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(line, text, (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        struct range range = {hex_at(match, START), hex_at(match, LIMIT), hex_at(match, OFFSET),
                              g_match_info_fetch(match, PATH), NULL};
        g_array_append_val(reader->ranges, range);
    }
    g_array_sort(reader->ranges, compare_ranges);
}

static struct mapping *mapping_of(struct profile *profile, struct range *range)
{
    if (!range->mapping)
        range->mapping = profile_mapping(profile, range->path, "", range->file_offset);
    if (!range->mapping->limit) {
        range->mapping->start = range->start;
        range->mapping->limit = range->limit;
    }
    return range->mapping;
}

static int find_in_range(const void *address, const void *element)
{
    const struct range *range = element;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < range->start ? -1 : wanted >= range->limit;
}

static const struct location *location_at(struct reader *reader, uint64_t address)
{
    const GArray *ranges = reader->ranges;
    struct range *range =
        ranges->len ? bsearch(&address, ranges->data, ranges->len, sizeof *range, find_in_range)
                    : NULL;
    if (!range || !*range->path)
        return profile_location(reader->profile, NULL, address, NULL);
    const struct mapping *mapping = mapping_of(reader->profile, range);
    return profile_location(reader->profile, mapping, address - range->start + mapping->start,
                            NULL);
}

static bool read_samples(struct reader *reader)
{
    const struct labels *labels = profile_labels(reader->profile, (struct labels){0});
    const struct location *frames[MAX_STACK_DEPTH];
    for (uint64_t count; (count = take_pointer(&reader->in));) {
        size_t depth = take_pointer(&reader->in);
        /* All but the first are return addresses. */
        for (size_t i = 0; i < depth; i++)
            frames[i] = location_at(reader, take_pointer(&reader->in) - (i > 0));
        if (!depth)
            frames[depth++] = location_at(reader, 0);
        uint64_t amount;
        if (__builtin_mul_overflow(count, reader->period, &amount) ||
            !tally_add(&reader->profile->samples, labels, frames, depth, amount))
            return false;
    }
    return true;
}

bool read_gperftools(struct profile *profile, const uint8_t *data, size_t size, GError **error)
{
    struct reader reader = {profile, .in = {.data = data, .size = size}};
    find_layout(&reader.in);
    uint64_t period_us = take_pointer(&reader.in);
    take_pointer(&reader.in);
    struct cursor rest = reader.in;
    if (!skip_samples(&rest, error))
        return false;
    if (period_us == 0 || period_us > NS_PER_SECOND / NS_PER_US)
        return fail(error, "corrupt: it has an impossible sampling period");
    reader.period = period_us * NS_PER_US;
    if (!profile_add_sampling(profile, NULL, reader.period,
                              (NS_PER_SECOND + reader.period / 2) / reader.period))
        return fail_on_other_event(profile, NULL, error);
    profile->kind = PROFILE_FULL;
    profile->lacks_waits = true;

    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
    g_array_set_clear_func(ranges, clear_range);
    reader.ranges = ranges;
    read_ranges(&reader, (const char *)data + rest.at, size - rest.at);
    /* The kernel maps the executable below its libraries. */
    struct mapping *program =
        ranges->len ? mapping_of(profile, &g_array_index(ranges, struct range, 0)) : NULL;
    uint64_t before = profile->samples.total;
    if (!read_samples(&reader))
        return fail_on_overflow(error);
    if (program)
        program->weight_as_program += profile->samples.total - before;
    return true;
}
