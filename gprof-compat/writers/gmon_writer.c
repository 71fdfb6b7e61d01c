/* No count is cut to fit its field: gprof adds up repeated records, so the excess goes in more. */
#include "writers/writers.h"

#include "model/gmon_format.h"
#include "support/messages.h"
#include "support/order.h"

enum {
    /* The runtime's grid, so that gprof can sum our files with the runtime's. */
    GRID_BYTES = 512,
    GRID_BINS = GRID_BYTES / GMON_BIN_SIZE,
    DEFAULT_RATE = 1000,
    MAX_SIZE = 1 << 30,
};

struct writer {
    const struct profile *profile;
    GString *out;
    uint32_t rate;
    double ticks_per_amount;
};

struct bin {
    uint64_t address, amount;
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

static uint64_t take_at_most(uint64_t *left, uint64_t most)
{
    uint64_t taken = MIN(*left, most);
    *left -= taken;
    return taken;
}

static void put_arc(struct writer *writer, uint64_t caller, uint64_t callee, uint64_t count)
{
    do {
        put(writer, GMON_ARC, 1);
        put_pointer(writer, caller);
        put_pointer(writer, callee);
        put(writer, take_at_most(&count, UINT32_MAX), sizeof(uint32_t));
    } while (count);
}

static void put_histogram(struct writer *writer, uint64_t low, uint64_t ticks[GRID_BINS])
{
    char unit[GMON_UNIT_SIZE + 1] = {0};
    g_strlcpy(unit, writer->profile->event ? writer->profile->event : GMON_TIME_UNIT, sizeof unit);
    unit[GMON_UNIT_SIZE] = unit[0];
    for (bool more = true; more;) {
        put(writer, GMON_HISTOGRAM, 1);
        put_pointer(writer, low);
        put_pointer(writer, low + GRID_BYTES);
        put(writer, GRID_BINS, sizeof(uint32_t));
        put(writer, writer->rate, sizeof(uint32_t));
        g_string_append_len(writer->out, unit, sizeof unit);
        more = false;
        for (unsigned i = 0; i < GRID_BINS; i++) {
            put(writer, take_at_most(&ticks[i], UINT16_MAX), GMON_BIN_SIZE);
            more |= ticks[i] > 0;
        }
    }
}

static int compare_bins(const void *a, const void *b)
{
    return ORDER(((const struct bin *)a)->address, ((const struct bin *)b)->address);
}

static GArray *sorted_bins(const struct tally *samples)
{
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(struct bin));
    TALLY_EACH(stack, samples) {
        uint64_t address = stack->frames[0]->key.address;
        struct bin bin = {address - address % GMON_BIN_SIZE, tally_amount(samples, stack)};
        g_array_append_val(bins, bin);
    }
    g_array_sort(bins, compare_bins);
    return bins;
}

/* gprof's own bins have 32 bits. A coarser rate keeps the sum of many long runs within them. */
static void choose_rate(struct writer *writer, const GArray *bins)
{
    uint64_t fullest = 0, amount = 0;
    for (guint i = 0; i < bins->len; i++) {
        const struct bin *bin = &g_array_index(bins, struct bin, i);
        amount = bin->amount + (i > 0 && bin[-1].address == bin->address ? amount : 0);
        fullest = MAX(fullest, amount);
    }
    double unit = writer->profile->event ? 1 : NS_PER_SECOND;
    writer->rate = writer->profile->rate ? writer->profile->rate : DEFAULT_RATE;
    while ((double)fullest * writer->rate / unit >= UINT32_MAX) {
        if (writer->rate == 1)
            fatal("one instruction has more samples than gprof can add up; use a full profile");
        writer->rate = MAX(writer->rate / 10, 1);
    }
    writer->ticks_per_amount = writer->rate / unit;
}

static void put_histograms(struct writer *writer)
{
    g_autoptr(GArray) bins = sorted_bins(&writer->profile->samples);
    choose_rate(writer, bins);
    uint64_t ticks[GRID_BINS] = {0};
    /* What rounding takes from one bin goes to the next, so the total stays true. */
    double owed = 0;
    for (guint i = 0; i < bins->len; i++) {
        const struct bin *bin = &g_array_index(bins, struct bin, i);
        owed += (double)bin->amount * writer->ticks_per_amount;
        uint64_t whole = (uint64_t)(owed + 0.5);
        owed -= (double)whole;
        uint64_t offset = bin->address % GRID_BYTES, low = bin->address - offset;
        ticks[offset / GMON_BIN_SIZE] += whole;
        if (i + 1 == bins->len || bin[1].address - low >= GRID_BYTES)
            put_histogram(writer, low, ticks);
    }
    /* Without one, gprof prints no flat profile. */
    if (bins->len == 0)
        put_histogram(writer, 0, ticks);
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
    put(writer, GMON_BLOCKS, 1);
    put(writer, pairs, sizeof(uint32_t));
    TALLY_EACH(block, blocks) {
        for (uint64_t count = tally_amount(blocks, block); count;) {
            put_pointer(writer, block->frames[0]->key.address);
            put_pointer(writer, take_at_most(&count, most));
        }
    }
}

GString *write_gmon(const struct profile *profile)
{
    struct writer writer = {profile, .out = g_string_new(GMON_COOKIE)};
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
