#include "coverage/coverage.h"

#include "coverage/blocks.h"
#include "support/intern.h"
#include "support/messages.h"
#include "support/order.h"
#include "symbols/instructions.h"
#include "symbols/lines.h"

/* Consecutive code of one line. The discriminator tells that line's blocks apart. */
struct stretch {
    uint64_t start, end;
    const char *file;
    unsigned line, discriminator;
};

static struct stretch stretch_at(struct binary *binary, uint64_t address)
{
    struct stretch stretch = {.start = address};
    struct source_line place = line_at(binary, address, &stretch.discriminator);
    if (!place.file)
        return (struct stretch){.start = address};
    stretch.file = place.file;
    stretch.line = place.line;
    return stretch;
}

static struct stretch whole_stretch_at(struct binary *binary, uint64_t address, uint64_t limit)
{
    unsigned step = instruction_set_of(binary->machine)->alignment;
    struct stretch stretch = stretch_at(binary, address);
    for (stretch.end = address + step; stretch.end < limit; stretch.end += step) {
        struct stretch next = stretch_at(binary, stretch.end);
        if (next.line != stretch.line || next.discriminator != stretch.discriminator ||
            g_strcmp0(next.file, stretch.file) != 0)
            break;
    }
    return stretch;
}

/* Unoptimised, gcc gives a lone break or goto a no-op and perhaps a jump, but no callback. It is
 * not part of the block before it, and nothing counts it. */
static bool is_placeholder(const struct binary *binary, const struct stretch *stretch)
{
    const struct instruction_set *set = instruction_set_of(binary->machine);
    uint8_t code[LONGEST_CALL];
    return stretch->end - stretch->start <= set->nop_size + set->longest_jump &&
           binary_read_code(binary, stretch->start, code, set->nop_size) &&
           memcmp(code, set->nop, set->nop_size) == 0;
}

static int compare_covered(const void *first, const void *second)
{
    const struct covered *a = first, *b = second;
    if (a->file != b->file)
        return strcmp(a->file, b->file);
    if (!a->function != !b->function)
        return a->function ? -1 : 1;
    if (a->is_inlined != b->is_inlined)
        return ORDER(a->is_inlined, b->is_inlined);
    return a->line != b->line ? ORDER(a->line, b->line) : g_strcmp0(a->function, b->function);
}

enum merging { TAKE_HIGHEST, ADD_UP };

static void sort_and_merge(GArray *items, enum merging merging)
{
    g_array_sort(items, compare_covered);
    struct covered *all = (struct covered *)items->data;
    guint kept = 0;
    for (guint i = 0; i < items->len; i++) {
        if (!kept || compare_covered(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
        else if (merging == ADD_UP)
            all[kept - 1].runs += all[i].runs;
        else
            all[kept - 1].runs = MAX(all[kept - 1].runs, all[i].runs);
    }
    g_array_set_size(items, kept);
}

static int compare_starts(const void *first, const void *second)
{
    const struct function *a = first, *b = second;
    return ORDER(a->start, b->start);
}

/* Its place among binary_functions, which are copies. */
static guint index_of(GArray *functions, const struct function *function)
{
    guint index = 0;
    g_array_binary_search(functions, function, compare_starts, &index);
    return index;
}

static uint64_t end_of(GArray *functions, const struct function *function)
{
    const asection *section = code_section_at(function->binary->file, function->start);
    uint64_t end = section->vma + section->size;
    guint next = index_of(functions, function) + 1;
    return next < functions->len ? MIN(g_array_index(functions, struct function, next).start, end)
                                 : end;
}

/* A function that has blocks. */
struct body {
    const struct function *function;
    const struct block *first, *last;
    uint64_t end, calls;
};

/* The symbol of the innermost function that is inlined there, or NULL. */
static const char *inlined_at(const struct function *holder, uint64_t address)
{
    g_autoptr(GArray) frames = frames_at(holder, address);
    return frames->len > 1 ? g_array_index(frames, struct frame, 0).function->symbol : NULL;
}

/* A stretch counts for the block that it starts in: code that has no line of its own, such as a
 * shared return, takes on the line before it. */
static void add_lines(GArray *items, const struct body *body)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct covered));
    struct binary *binary = body->function->binary;
    const struct block *block = body->first;
    uint64_t end = body->end;
    for (uint64_t address = body->function->start; address < end;) {
        struct stretch stretch = whole_stretch_at(binary, address, end);
        address = stretch.end;
        while (block < body->last && block[1].start <= stretch.start)
            block++;
        bool is_counted = stretch.start == block->after_call || stretch.end >= end ||
                          !is_placeholder(binary, &stretch);
        if (!stretch.line || !is_counted)
            continue;
        uint64_t runs = stretch.start < block->start ? body->calls : block->runs;
        struct covered line = {intern(stretch.file), stretch.line, .runs = runs};
        g_array_append_val(lines, line);
        line.function = inlined_at(body->function, stretch.start);
        line.is_inlined = true;
        if (line.function)
            g_array_append_val(lines, line);
    }
    sort_and_merge(lines, TAKE_HIGHEST);
    g_array_append_vals(items, lines->data, lines->len);
}

static void add_function(GArray *items, const struct body *body)
{
    struct frame beginning = function_beginning(body->function);
    struct covered item = {beginning.file, beginning.line, body->function->symbol,
                           .runs = body->calls};
    /* A cold part is entered by a jump. */
    if (item.file && !strstr(item.function, ".cold"))
        g_array_append_val(items, item);
}

/* By index_of. */
static uint64_t *counted_calls(const struct profile *profile, struct binary *binary,
                               GArray *functions)
{
    uint64_t *calls = g_new0(uint64_t, functions->len);
    TALLY_EACH(call, &profile->calls) {
        const struct function *callee =
            binary_function_at(binary, call->frames[CALLEE]->key.address + 1);
        if (callee)
            calls[index_of(functions, callee)] += tally_amount(&profile->calls, call);
    }
    return calls;
}

/* For code without -pg. Optimised, a function need not begin with its first block. */
static uint64_t estimated_calls(const struct body *body)
{
    bool has_run = false;
    for (const struct block *block = body->first; block <= body->last; block++)
        has_run |= block->runs != 0;
    return MAX(body->first->runs, has_run);
}

GArray *measure_coverage(const struct profile *profile, struct binary *binary)
{
    g_autoptr(GArray) blocks = find_blocks(profile, binary);
    g_autoptr(GArray) functions = binary_functions(binary);
    uint64_t *calls = counted_calls(profile, binary, functions);
    const struct block *all = (const struct block *)blocks->data, *end = all + blocks->len;
    GArray *items = g_array_new(FALSE, FALSE, sizeof(struct covered));
    for (const struct block *next = all; next < end;) {
        progress("looking up lines", next - all, blocks->len);
        struct body body = {.function = binary_function_at(binary, next->start), .first = next};
        while (next < end && binary_function_at(binary, next->start) == body.function)
            body.last = next++;
        if (!body.function)
            continue;
        body.end = end_of(functions, body.function);
        body.calls = calls[index_of(functions, body.function)];
        if (!body.calls)
            body.calls = estimated_calls(&body);
        add_function(items, &body);
        add_lines(items, &body);
    }
    g_free(calls);
    sort_and_merge(items, ADD_UP);
    return items;
}
