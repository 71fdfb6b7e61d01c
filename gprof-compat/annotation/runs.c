#include "annotation/runs.h"

#include "coverage/coverage.h"

const struct catalog *count_runs(struct symbolizer *symbolizer)
{
    if (!symbolizer->profile->blocks.total)
        return NULL;
    struct catalog *runs = g_new(struct catalog, 1);
    catalog_init(runs);
    struct binary *binary =
        modules_binary(symbolizer->modules, modules_program(symbolizer->modules));
    g_autoptr(GArray) items = measure_coverage(symbolizer->profile, binary);
    for (guint i = 0; i < items->len; i++) {
        const struct covered *item = &g_array_index(items, struct covered, i);
        struct line_runs wanted = {.key = {item->file, item->line}};
        if (!item->function)
            ((struct line_runs *)catalog_intern(runs, &wanted, sizeof wanted.key, sizeof wanted))
                ->runs = item->runs;
    }
    return runs;
}
