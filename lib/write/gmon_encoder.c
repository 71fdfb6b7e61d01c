#include "gmon_encoder.h"

#include "scratch.h"

#include <errno.h>
#include <string.h>

static void forget_sums(struct gmon_encoder *encoder)
{
    encoder->arena = scratch_emptied();
    encoder->sums = (struct pair_table){0};
}

static void put_arc(struct gmon_encoder *encoder, uintptr_t caller, uintptr_t callee,
                    uint32_t count)
{
    struct gmon_arc arc = {GMON_ARC, caller, callee, count};
    sink_put(encoder->out, &arc, sizeof arc);
    encoder->has_arc = true;
}

void gmon_begin(struct gmon_encoder *encoder, uint64_t run, uint32_t lineage)
{
    struct gmon_header header = {{'g', 'm', 'o', 'n'}, GMON_VERSION, run, lineage};
    sink_put(encoder->out, &header, sizeof header);
    /* From 2.45, gprof -l knows lines only within the histograms, unless an arc comes first. */
    if (!encoder->format.classic)
        put_arc(encoder, 0, 0, 0);
    forget_sums(encoder);
}

static void put_histogram_head(struct gmon_encoder *encoder, uintptr_t low, uintptr_t high)
{
    const struct gmon_format *format = &encoder->format;
    struct gmon_histogram head = {
        GMON_HISTOGRAM, low, high,          (high - low) / GMON_BYTES_PER_BIN,
        format->rate,   "",  *format->unit,
    };
    memcpy(head.unit, format->unit, strlen(format->unit));
    sink_put(encoder->out, &head, sizeof head);
    encoder->has_histogram = true;
}

/* Returns whether any count is above zero. */
static bool turn_weights_into_counts(struct gmon_encoder *encoder, int64_t *bins)
{
    bool any = false;
    for (size_t i = 0; bins && i < GMON_BLOCK_BINS; i++) {
        if (bins[i] <= 0) {
            bins[i] = 0;
            continue;
        }
        bins[i] = gmon_counts_in(bins[i], encoder->format.weight_per_count, &encoder->carry);
        any |= bins[i] != 0;
    }
    return any;
}

/* Writes what fits into 16 bits, and returns whether more is left. NULL stands for all zero. */
static bool put_bins(struct gmon_encoder *encoder, int64_t *bins)
{
    bool more = false;
    for (size_t i = 0; i < GMON_BLOCK_BINS; i++) {
        uint16_t part = 0;
        if (bins) {
            part = gmon_take_part((uint64_t *)&bins[i], UINT16_MAX);
            more |= bins[i] != 0;
        }
        sink_put(encoder->out, &part, sizeof part);
    }
    return more;
}

static void put_blocks(struct gmon_encoder *encoder)
{
    FOR_EACH_PAIR(block, &encoder->sums) {
        uintptr_t low = block->first * GMON_BLOCK_BYTES;
        int64_t *bins = pair_object(block);
        for (bool more = turn_weights_into_counts(encoder, bins); more;) {
            put_histogram_head(encoder, low, low + GMON_BLOCK_BYTES);
            more = put_bins(encoder, bins);
        }
    }
    forget_sums(encoder);
}

static void put_one_histogram(struct gmon_encoder *encoder, uintptr_t start, uintptr_t end)
{
    uintptr_t first = start / GMON_BLOCK_BYTES, last = (end - 1) / GMON_BLOCK_BYTES;
    put_histogram_head(encoder, first * GMON_BLOCK_BYTES, (last + 1) * GMON_BLOCK_BYTES);
    for (uintptr_t block = first; block <= last; block++) {
        int64_t *bins = pair_object(pair_table_find(&encoder->sums, block, 0));
        turn_weights_into_counts(encoder, bins);
        encoder->clipped |= put_bins(encoder, bins);
    }
    forget_sums(encoder);
}

static int64_t *bins_at(struct gmon_encoder *encoder, uintptr_t address)
{
    struct pair_entry *block =
        pair_table_get(&encoder->sums, encoder->arena, address / GMON_BLOCK_BYTES, 0);
    int64_t *bins = pair_object(block);
    if (block && !bins && (bins = arena_take(encoder->arena, GMON_BLOCK_BINS * sizeof *bins)))
        block->count = (uintptr_t)memset(bins, 0, GMON_BLOCK_BINS * sizeof *bins);
    return bins;
}

void gmon_add_weight(struct gmon_encoder *encoder, uintptr_t address, int64_t weight)
{
    int64_t *bins = bins_at(encoder, address);
    if (!bins && !encoder->format.classic) {
        put_blocks(encoder);
        bins = bins_at(encoder, address);
    }
    if (bins)
        bins[address % GMON_BLOCK_BYTES / GMON_BYTES_PER_BIN] += weight;
    else
        sink_fail(encoder->out, -ENOMEM);
}

void gmon_begin_arcs(struct gmon_encoder *encoder)
{
    const struct gmon_format *format = &encoder->format;
    if (format->classic)
        put_one_histogram(encoder, format->code_start, format->code_end);
    else
        put_blocks(encoder);
    /* Without one, gprof divides by zero. */
    if (!encoder->has_histogram)
        put_one_histogram(encoder, format->code_start, format->code_start + 1);
}

void gmon_write_arc(struct gmon_encoder *encoder, uintptr_t caller, uintptr_t callee, int64_t calls)
{
    if (encoder->format.classic && calls > INT32_MAX) {
        calls = INT32_MAX;
        encoder->clipped = true;
    }
    for (uint64_t left = calls > 0 ? calls : 0; left;)
        put_arc(encoder, caller, callee, gmon_take_part(&left, UINT32_MAX));
}

static void write_basic_block(struct gmon_encoder *encoder, uintptr_t address, int64_t runs)
{
    for (uint64_t left = runs > 0 ? runs : 0; left;) {
        struct gmon_basic_block block = {GMON_BASIC_BLOCKS, 1, address,
                                         gmon_take_part(&left, UINTPTR_MAX)};
        sink_put(encoder->out, &block, sizeof block);
    }
}

static void write_count(struct gmon_encoder *encoder, uintptr_t first, uintptr_t second,
                        int64_t count)
{
    if (encoder->sums_basic_blocks)
        write_basic_block(encoder, first, count);
    else
        gmon_write_arc(encoder, first, second, count);
}

static void put_summed_counts(struct gmon_encoder *encoder)
{
    FOR_EACH_PAIR(sum, &encoder->sums)
        write_count(encoder, sum->first, sum->second, sum->count);
    forget_sums(encoder);
}

static void add_count(struct gmon_encoder *encoder, uintptr_t first, uintptr_t second,
                      int64_t count)
{
    struct pair_entry *sum = pair_table_get(&encoder->sums, encoder->arena, first, second);
    if (sum) {
        sum->count += count;
    } else {
        put_summed_counts(encoder);
        write_count(encoder, first, second, count);
    }
}

void gmon_add_arc(struct gmon_encoder *encoder, uintptr_t caller, uintptr_t callee, int64_t calls)
{
    add_count(encoder, caller, callee, calls);
}

void gmon_add_basic_block(struct gmon_encoder *encoder, uintptr_t address, int64_t runs)
{
    /* Eclipse refuses a file that has any. */
    if (encoder->format.classic)
        return;
    if (!encoder->sums_basic_blocks)
        put_summed_counts(encoder);
    encoder->sums_basic_blocks = true;
    add_count(encoder, address, 0, runs);
}

void gmon_add_count(struct gmon_encoder *encoder, const struct gmon_count *count)
{
    if (count->tag == GMON_HISTOGRAM)
        gmon_add_weight(encoder, count->first, count->amount * encoder->format.weight_per_count);
    else if (count->tag == GMON_ARC)
        gmon_add_arc(encoder, count->first, count->second, count->amount);
    else
        gmon_add_basic_block(encoder, count->first, count->amount);
}

void gmon_end(struct gmon_encoder *encoder)
{
    put_summed_counts(encoder);
    /* Without one, gprof refuses to print a call graph. */
    if (!encoder->has_arc)
        put_arc(encoder, 0, 0, 0);
}

void gmon_pad(struct gmon_encoder *encoder, size_t size)
{
    const size_t histogram_size =
        sizeof(struct gmon_histogram) + GMON_BLOCK_BINS * sizeof(uint16_t);
    for (; size % sizeof(struct gmon_arc) && size >= histogram_size; size -= histogram_size)
        put_one_histogram(encoder, encoder->format.code_start, encoder->format.code_start + 1);
    for (; size >= sizeof(struct gmon_arc); size -= sizeof(struct gmon_arc))
        put_arc(encoder, 0, 0, 0);
    if (size)
        sink_fail(encoder->out, -EINVAL);
}
