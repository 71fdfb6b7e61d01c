/* gprof reads one binary, so this makes one up. Each function that ran gets a slot for its entry,
 * then one for each of its source lines that has time or makes calls. */
#include "gprof/stand_ins.h"

#include "gprof/line_table.h"
#include "model/gmon_format.h"
#include "support/intern.h"
#include "support/order.h"
#include "support/text.h"

struct slot {
    struct {
        const struct function *function;
        const char *file; /* NULL for the entry */
        size_t line;
    } key;
    size_t function_order;
    uint64_t address;
};

struct layout {
    struct symbolizer *symbolizer;
    struct catalog slots;
};

static struct slot *intern_slot(struct layout *layout, struct slot wanted)
{
    return catalog_intern(&layout->slots, &wanted, sizeof wanted.key, sizeof wanted);
}

static struct slot *entry_slot(struct layout *layout, const struct location *location)
{
    struct slot *slot = intern_slot(
        layout, (struct slot){.key.function = symbolize_function(layout->symbolizer, location)});
    slot->function_order = catalog_index(slot);
    return slot;
}

static struct slot *line_slot(struct layout *layout, const struct location *location)
{
    struct slot *entry = entry_slot(layout, location);
    const struct frame *frame =
        &g_array_index(symbolize_frames(layout->symbolizer, location), struct frame, 0);
    if (!frame->file)
        return entry;
    struct slot *slot =
        intern_slot(layout, (struct slot){.key = {entry->key.function, frame->file, frame->line}});
    slot->function_order = entry->function_order;
    return slot;
}

static int compare_slots(const void *first, const void *second)
{
    const struct slot *a = *(struct slot *const *)first, *b = *(struct slot *const *)second;
    int order = ORDER(a->function_order, b->function_order);
    if (!order)
        order = g_strcmp0(a->key.file, b->key.file);
    return order ? order : ORDER(a->key.line, b->key.line);
}

static void write_slots(struct elf_writer *writer, struct layout *layout, struct gmon_layout target,
                        bool keep_static)
{
    g_autoptr(GPtrArray) slots = g_ptr_array_copy(layout->slots.values, NULL, NULL);
    g_ptr_array_sort(slots, compare_slots);
    elf_add_code(writer, ".text", FIRST_SLOT_ADDRESS, NULL, (slots->len + 1) * SLOT_SIZE);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct frame));
    ARRAY_EACH(struct slot, slot, slots) {
        const struct function *function = slot->key.function;
        struct frame line = {function, slot->key.file, slot->key.line};
        slot->address = FIRST_SLOT_ADDRESS + (uint64_t)lines->len * SLOT_SIZE;
        if (!slot->key.file) {
            line = function_beginning(function);
            line.function = function;
            /* gprof prints a name as it is, and one from a perf map may be any text. */
            g_autofree char *name = text_printable(function->symbol);
            elf_add_function(writer, intern(name), slot->address,
                             !function->binary || is_global_for_gprof(function, keep_static));
        }
        g_array_append_val(lines, line);
    }
    elf_add_line_table(writer, target, lines);
}

/* The calls from one function to another. */
struct pair {
    const struct slot *ends[2];
    uint64_t count;
};

struct ranked_call {
    const struct stack *call;
    const struct pair *pair;
};

static int compare_calls(const void *first, const void *second)
{
    const struct ranked_call *a = first, *b = second;
    return ORDER(a->pair->count, b->pair->count);
}

/* gprof sorts a function's callers by insertion, which is quadratic unless the rarest come first.
 */
static void place_calls(struct layout *layout, struct profile *gmon)
{
    const struct tally *calls = &layout->symbolizer->profile->calls;
    g_autoptr(GArray) ranking = g_array_new(FALSE, FALSE, sizeof(struct ranked_call));
    struct catalog pairs;
    catalog_init(&pairs);
    TALLY_EACH(call, calls) {
        const struct slot *ends[] = {entry_slot(layout, call->frames[CALLER]),
                                     entry_slot(layout, call->frames[CALLEE])};
        struct pair *pair = catalog_intern(&pairs, ends, sizeof ends, sizeof *pair);
        pair->count += tally_amount(calls, call);
        g_array_append_vals(ranking, &(struct ranked_call){call, pair}, 1);
    }
    g_array_sort(ranking, compare_calls);
    for (guint i = 0; i < ranking->len; i++) {
        const struct stack *call = g_array_index(ranking, struct ranked_call, i).call;
        profile_add_call_at(gmon, line_slot(layout, call->frames[CALLER])->address,
                            entry_slot(layout, call->frames[CALLEE])->address,
                            tally_amount(calls, call));
    }
    catalog_clear(&pairs);
}

/* Without gmon, this only makes the slots. */
static void place_profile(struct layout *layout, struct profile *gmon)
{
    const struct profile *full = layout->symbolizer->profile;
    TALLY_EACH(stack, &full->samples) {
        const struct slot *slot = line_slot(layout, stack->frames[0]);
        if (gmon)
            profile_add_sample_at(gmon, slot->address, tally_amount(&full->samples, stack));
    }
    if (gmon) {
        place_calls(layout, gmon);
        return;
    }
    TALLY_EACH(call, &full->calls) {
        line_slot(layout, call->frames[CALLER]);
        entry_slot(layout, call->frames[CALLEE]);
    }
}

struct profile *write_spanning_binary(const char *path, struct symbolizer *symbolizer,
                                      bool keep_static)
{
    struct layout layout = {.symbolizer = symbolizer};
    catalog_init(&layout.slots);
    place_profile(&layout, NULL);

    const struct binary *program =
        modules_binary(symbolizer->modules, modules_program(symbolizer->modules));
    struct gmon_layout host = {sizeof(void *), G_BYTE_ORDER == G_BIG_ENDIAN};
    struct gmon_layout target = program ? program->layout : host;
    struct elf_writer *writer = elf_writer_new(path, program);
    write_slots(writer, &layout, target, keep_static);
    elf_writer_finish(writer);

    struct profile *gmon = profile_new_gmon(target, symbolizer->profile);
    place_profile(&layout, gmon);
    /* gprof goes through all symbols for each histogram. */
    enum { MOST_HISTOGRAMS = 8 };
    uint64_t bins = MAX(layout.slots.values->len / MOST_HISTOGRAMS + 1, GMON_BLOCK_BINS);
    gmon->grid_to_write = (struct gmon_grid){FIRST_SLOT_ADDRESS, bins * GMON_BYTES_PER_BIN, bins};
    catalog_clear(&layout.slots);
    return gmon;
}
