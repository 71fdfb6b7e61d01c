#include "annotation/hottest.h"

#include "reports/breakdown.h"
#include "symbols/system_code.h"

static bool has_users_line(struct symbolizer *symbolizer, const struct location *location)
{
    const struct mapping *mapping = location->key.mapping;
    if (!mapping ||
        (mapping != modules_program(symbolizer->modules) && is_system_path(mapping->path)) ||
        is_support_function(symbolize_function(symbolizer, location)))
        return false;
    const GArray *frames = symbolize_frames(symbolizer, location);
    for (guint i = 0; i < frames->len; i++) {
        const char *file = g_array_index(frames, struct frame, i).file;
        if (file && !is_system_path(file))
            return true;
    }
    return false;
}

static struct row *row_at(struct symbolizer *symbolizer, struct catalog *rows,
                          const struct location *location)
{
    struct row wanted = {.key.function = symbolize_function(symbolizer, location)};
    return catalog_intern(rows, &wanted, sizeof wanted.key, sizeof wanted);
}

GPtrArray *hottest_functions(struct symbolizer *symbolizer, size_t count)
{
    const struct profile *profile = symbolizer->profile;
    struct catalog rows;
    catalog_init(&rows);
    TALLY_EACH(stack, &profile->samples) {
        size_t at = 0;
        while (at < stack->depth && !has_users_line(symbolizer, stack->frames[at]))
            at++;
        row_at(symbolizer, &rows, stack->frames[at < stack->depth ? at : 0])->self +=
            tally_amount(&profile->samples, stack);
    }
    TALLY_EACH(call, &profile->calls) {
        if (!profile->samples.total)
            row_at(symbolizer, &rows, symbolize_call_end(symbolizer, call, CALLEE))->calls +=
                tally_amount(&profile->calls, call);
    }
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(rows.values, NULL, NULL);
    sort_rows(sorted, SORT_SELF);
    GPtrArray *functions = g_ptr_array_new();
    for (guint i = 0; i < MIN(sorted->len, count); i++)
        g_ptr_array_add(functions, (void *)((const struct row *)sorted->pdata[i])->key.function);
    catalog_clear(&rows);
    return functions;
}
