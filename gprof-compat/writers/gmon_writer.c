/* Encodes by the rules that the runtime has too, for any target. */
#include "writers/writers.h"

#include "model/gmon_format.h"
#include "support/messages.h"
#include "support/order.h"

enum { DEFAULT_RATE = 1000, MAX_SIZE = 1 << 30 };

struct writer {
    const struct profile *profile;
    GString *out;
    struct gmon_grid grid;
    uint32_t rate;
    uint64_t amount_per_unit;
    char unit[GMON_UNIT_SIZE + 1];
};

struct bin {
    uint64_t number, amount;
};

static void put(struct writer *writer, uint64_t value, unsigned size)
{
    if (writer->out->len > MAX_SIZE)
        fatal("these counts need a gmon file of more than 1 GiB; use a full profile");
    append_integer(writer->out, value, size, writer->profile->layout.big_endian);
}

static void put_pointer(struct writer *writer, uint64_t value)
{
    put(writer, value, writer->profile->layout.pointer_size);
}

static void put_arc(struct writer *writer, uint64_t caller, uint64_t callee, uint64_t count)
{
    do {
        put(writer, GMON_ARC, 1);
        put_pointer(writer, caller);
        put_pointer(writer, callee);
        put(writer, gmon_take_part(&count, UINT32_MAX), sizeof(uint32_t));
    } while (count);
}

static void put_histogram(struct writer *writer, uint64_t low, uint64_t *counts)
{
    for (bool more = true; more;) {
        put(writer, GMON_HISTOGRAM, 1);
        put_pointer(writer, low);
        put_pointer(writer, low + writer->grid.span);
        put(writer, writer->grid.bins, sizeof(uint32_t));
        put(writer, writer->rate, sizeof(uint32_t));
        g_string_append_len(writer->out, writer->unit, GMON_UNIT_SIZE);
        g_string_append_c(writer->out, writer->unit[0]);
        more = false;
        for (uint64_t i = 0; i < writer->grid.bins; i++) {
            put(writer, gmon_take_part(&counts[i], UINT16_MAX), GMON_BYTES_PER_BIN);
            more |= counts[i] > 0;
        }
    }
}

static int compare_bins(const void *a, const void *b)
{
    return ORDER(((const struct bin *)a)->number, ((const struct bin *)b)->number);
}

static void add_bin(GArray *bins, struct gmon_grid grid, uint64_t address, uint64_t amount)
{
    uint64_t offset = address - grid.low;
    double within = (double)(offset % grid.span) * (double)grid.bins / (double)grid.span;
    struct bin bin = {offset / grid.span * grid.bins + MIN((uint64_t)within, grid.bins - 1),
                      amount};
    g_array_append_val(bins, bin);
}

/* A wide bin goes evenly over as many of the grid's as it covers, up to a limit. */
static void add_wide_bin(GArray *bins, struct gmon_grid grid, const struct stack *ends,
                         uint64_t amount)
{
    enum { MOST_PARTS = 64 };
    uint64_t first = ends->frames[0]->key.address, width = ends->frames[1]->key.address - first + 1;
    uint64_t parts = CLAMP(width / (grid.span / grid.bins), 1, MOST_PARTS);
    for (uint64_t i = 0; i < parts; i++) {
        uint64_t part = amount / (parts - i);
        add_bin(bins, grid, first + (uint64_t)((double)width * ((double)i + 0.5) / (double)parts),
                part);
        amount -= part;
    }
}

/* One for each number, in order. */
static GArray *find_bins(const struct tally *samples, struct gmon_grid grid)
{
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(struct bin));
    TALLY_EACH(stack, samples) {
        if (stack->depth > 1)
            add_wide_bin(bins, grid, stack, tally_amount(samples, stack));
        else
            add_bin(bins, grid, stack->frames[0]->key.address, tally_amount(samples, stack));
    }
    g_array_sort(bins, compare_bins);
    struct bin *bin = (struct bin *)bins->data;
    guint kept = 0;
    for (guint i = 0; i < bins->len; i++) {
        if (kept && bin[kept - 1].number == bin[i].number)
            bin[kept - 1].amount += bin[i].amount;
        else
            bin[kept++] = bin[i];
    }
    return g_array_set_size(bins, kept);
}

/* gprof's own bins have 32 bits. A lower rate, and then a larger unit, keeps any sum within them.
 */
static void choose_rate_and_unit(struct writer *writer, const GArray *bins)
{
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T"};
    const struct profile *profile = writer->profile;
    uint64_t fullest = 0;
    for (guint i = 0; i < bins->len; i++)
        fullest = MAX(fullest, g_array_index(bins, struct bin, i).amount);
    writer->amount_per_unit = profile->event ? MAX(profile->events_per_count, 1) : NS_PER_SECOND;
    writer->rate = profile->rate ? profile->rate : DEFAULT_RATE;
    const char *const *prefix = PREFIXES;
    while ((double)fullest * writer->rate / (double)writer->amount_per_unit >= UINT32_MAX) {
        if (writer->rate > 1) {
            writer->rate = MAX(writer->rate / 10, 1);
        } else if (profile->event) {
            writer->amount_per_unit *= 1000;
            prefix++;
        } else {
            fatal("one instruction has more samples than gprof can add up; use a full profile");
        }
    }
    g_snprintf(writer->unit, sizeof writer->unit, "%s%s", *prefix,
               profile->event ? profile->event : GMON_TIME_UNIT);
}

static void put_histograms(struct writer *writer)
{
    struct gmon_grid grid = writer->grid;
    g_autoptr(GArray) bins = find_bins(&writer->profile->samples, grid);
    choose_rate_and_unit(writer, bins);
    uint64_t *counts = g_new0(uint64_t, grid.bins);
    uint64_t carry = writer->amount_per_unit / 2;
    for (guint i = 0; i < bins->len; i++) {
        const struct bin *bin = &g_array_index(bins, struct bin, i);
        uint64_t block = bin->number / grid.bins;
        counts[bin->number % grid.bins] =
            gmon_counts_in(bin->amount * writer->rate, writer->amount_per_unit, &carry);
        if (i + 1 == bins->len || bin[1].number / grid.bins != block)
            put_histogram(writer, grid.low + block * grid.span, counts);
    }
    /* Without one, gprof prints no flat profile. */
    if (bins->len == 0)
        put_histogram(writer, grid.low, counts);
    g_free(counts);
}

static void put_blocks(struct writer *writer)
{
    const struct tally *blocks = &writer->profile->blocks;
    uint64_t most = writer->profile->layout.pointer_size < sizeof most ? UINT32_MAX : UINT64_MAX;
    uint64_t pairs = 0;
    TALLY_EACH(block, blocks) {
        pairs += (tally_amount(blocks, block) - 1) / most + 1;
    }
    if (pairs == 0)
        return;
    put(writer, GMON_BASIC_BLOCKS, 1);
    put(writer, pairs, sizeof(uint32_t));
    TALLY_EACH(block, blocks) {
        for (uint64_t count = tally_amount(blocks, block); count;) {
            put_pointer(writer, block->frames[0]->key.address);
            put_pointer(writer, gmon_take_part(&count, most));
        }
    }
}

GString *write_gmon(const struct profile *profile)
{
    struct writer writer = {profile, g_string_new(GMON_COOKIE), .grid = profile->grid_to_write};
    if (!writer.grid.bins)
        writer.grid = (struct gmon_grid){0, GMON_BLOCK_BYTES, GMON_BLOCK_BINS};
    put(&writer, GMON_VERSION, sizeof(uint32_t));
    g_string_append_len(writer.out, (char[GMON_SPARE_SIZE]){0}, GMON_SPARE_SIZE);
    /* From 2.45, gprof -l otherwise has lines only for code that the histograms cover. */
    put_arc(&writer, 0, 0, 0);
    put_histograms(&writer);
    TALLY_EACH(call, &profile->calls) {
        put_arc(&writer, call->frames[CALLER]->key.address + 1,
                call->frames[CALLEE]->key.address + 1, tally_amount(&profile->calls, call));
    }
    put_blocks(&writer);
    return writer.out;
}
