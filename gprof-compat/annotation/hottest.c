#include "annotation/hottest.h"

#include "reports/breakdown.h"
#include "symbols/system_code.h"

static bool is_users_code(struct symbolizer *symbolizer, const struct location *location)
{
    const struct mapping *mapping = location->key.mapping;
    return mapping &&
           (mapping == modules_program(symbolizer->modules) || !is_system_path(mapping->path)) &&
           !is_support_function(symbolize_function(symbolizer, location));
}

static bool has_users_line(struct symbolizer *symbolizer, const struct location *location)
{
    if (!is_users_code(symbolizer, location))
        return false;
    const GArray *frames = symbolize_frames(symbolizer, location);
    for (guint i = 0; i < frames->len; i++) {
        const char *file = g_array_index(frames, struct frame, i).file;
        if (file && !is_system_path(file))
            return true;
    }
    return false;
}

/* Code without -g still answers for the libraries that it calls. The outermost frame, _start, is
 * not the user's. */
static const struct location *owner_without_lines(struct symbolizer *symbolizer,
                                                  const struct stack *stack)
{
    for (size_t at = 0; at + 1 < stack->depth; at++) {
        if (is_users_code(symbolizer, stack->frames[at]))
            return stack->frames[at];
    }
    return stack->frames[0];
}

/* Who answers for a stack's time. */
struct owners {
    const struct function *holder;
    const struct function *inlined; /* the user's innermost function within it, or NULL */
};

static struct owners owners_of(struct symbolizer *symbolizer, const struct stack *stack)
{
    size_t at = 0;
    while (at < stack->depth && !has_users_line(symbolizer, stack->frames[at]))
        at++;
    if (at == stack->depth)
        return (struct owners){
            symbolize_function(symbolizer, owner_without_lines(symbolizer, stack)), NULL};
    struct owners owners = {symbolize_function(symbolizer, stack->frames[at]), NULL};
    const GArray *frames = symbolize_frames(symbolizer, stack->frames[at]);
    for (guint i = 0; i + 1 < frames->len && !owners.inlined; i++) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        if (frame->file && !is_system_path(frame->file))
            owners.inlined = frame->function;
    }
    return owners;
}

static struct row *row_of(struct catalog *rows, const struct function *function)
{
    struct row wanted = {.key.function = function};
    return catalog_intern(rows, &wanted, sizeof wanted.key, sizeof wanted);
}

/* An inlined function is shown within its holder, unless its copies together outweigh that holder.
 * Otherwise the hottest code could be hidden by being inlined in many places. */
static void add_time(struct symbolizer *symbolizer, struct catalog *rows)
{
    const struct tally *samples = &symbolizer->profile->samples;
    struct catalog sums;
    catalog_init(&sums);
    TALLY_EACH(stack, samples) {
        struct owners owners = owners_of(symbolizer, stack);
        row_of(&sums, owners.holder)->self += tally_amount(samples, stack);
        if (owners.inlined && owners.inlined != owners.holder)
            row_of(&sums, owners.inlined)->self += tally_amount(samples, stack);
    }
    TALLY_EACH(stack, samples) {
        struct owners owners = owners_of(symbolizer, stack);
        bool stands_alone = owners.inlined && row_of(&sums, owners.inlined)->self >
                                                  row_of(&sums, owners.holder)->self;
        row_of(rows, stands_alone ? owners.inlined : owners.holder)->self +=
            tally_amount(samples, stack);
    }
    catalog_clear(&sums);
}

static void add_calls(struct symbolizer *symbolizer, struct catalog *rows)
{
    const struct tally *calls = &symbolizer->profile->calls;
    TALLY_EACH(call, calls) {
        const struct location *callee = symbolize_call_end(symbolizer, call, CALLEE);
        row_of(rows, symbolize_function(symbolizer, callee))->calls += tally_amount(calls, call);
    }
}

GPtrArray *hottest_functions(struct symbolizer *symbolizer, size_t count)
{
    struct catalog rows;
    catalog_init(&rows);
    if (symbolizer->profile->samples.total)
        add_time(symbolizer, &rows);
    else
        add_calls(symbolizer, &rows);
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(rows.values, NULL, NULL);
    sort_rows(sorted, SORT_SELF);
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; i < MIN(sorted->len, count); i++)
        g_ptr_array_add(functions, (void *)((const struct row *)sorted->pdata[i])->key.function);
    catalog_clear(&rows);
    return functions;
}
