/* "outer;inner samples", as flamegraph.pl and speedscope read. */
#include "exports/exports.h"

#include <inttypes.h>

#include "support/text.h"
#include "symbols/names.h"

static const char *frame_name(GHashTable *names, const struct function *function)
{
    char *name = g_hash_table_lookup(names, function);
    if (!name) {
        g_autofree char *full = function_name(function);
        name = g_strdelimit(text_printable(full), ";", ':');
        g_hash_table_insert(names, (void *)function, name);
    }
    return name;
}

static int compare_lines(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

GString *export_folded(struct symbolizer *symbolizer, const struct export_options *options)
{
    const struct profile *profile = symbolizer->profile;
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GTree) amounts = g_tree_new_full(compare_lines, NULL, g_free, g_free);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GString) line = g_string_new(NULL);
    TALLY_EACH(stack, &profile->samples) {
        symbolize_stack(symbolizer, stack, options->with_inlined, functions);
        g_string_truncate(line, 0);
        for (guint i = functions->len; i-- > 0;) {
            g_string_append(line, frame_name(names, functions->pdata[i]));
            g_string_append_c(line, i ? ';' : ' ');
        }
        uint64_t *amount = g_tree_lookup(amounts, line->str);
        if (!amount) {
            amount = g_new0(uint64_t, 1);
            g_tree_insert(amounts, g_strdup(line->str), amount);
        }
        *amount += tally_amount(&profile->samples, stack);
    }
    GString *out = g_string_new(NULL);
    for (GTreeNode *node = g_tree_node_first(amounts); node; node = g_tree_node_next(node)) {
        g_string_append_printf(out, "%s%" PRIu64 "\n", (const char *)g_tree_node_key(node),
                               profile_samples_in(profile, *(uint64_t *)g_tree_node_value(node)));
    }
    return out;
}
