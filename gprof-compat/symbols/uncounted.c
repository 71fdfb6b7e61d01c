#include "symbols/uncounted.h"

#include "support/messages.h"

GHashTable *uncounted_functions(struct symbolizer *symbolizer)
{
    const GPtrArray *locations = symbolizer->profile->locations.values;
    if (!symbolizer->uncounted)
        symbolizer->uncounted = g_hash_table_new(NULL, NULL);
    size_t marks = symbolizer->profile->uncounted_marks;
    /* Both only rise, as more files are read. */
    size_t version = marks ? marks + locations->len : 0;
    if (symbolizer->uncounted_version == version)
        return symbolizer->uncounted;
    ARRAY_EACH(const struct location, location, locations) {
        const struct mapping *mapping = location->key.mapping;
        if (location->is_uncounted || (mapping && mapping->is_uncounted))
            g_hash_table_add(symbolizer->uncounted,
                             (void *)symbolize_function(symbolizer, location));
    }
    symbolizer->uncounted_version = version;
    return symbolizer->uncounted;
}

bool calls_are_unknown(struct symbolizer *symbolizer, const struct function *function)
{
    return g_hash_table_contains(uncounted_functions(symbolizer), function);
}

static size_t count_marked_functions(struct symbolizer *symbolizer, const struct binary *only)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    CATALOG_EACH(const struct location, location, &symbolizer->profile->locations) {
        if (!location->is_uncounted || location->key.mapping->is_uncounted)
            continue;
        const struct function *function = symbolize_function(symbolizer, location);
        if (!only || function->binary == only)
            g_hash_table_add(functions, (void *)function);
    }
    return g_hash_table_size(functions);
}

void warn_of_unknown_calls(struct symbolizer *symbolizer, const struct binary *only)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    size_t count = count_marked_functions(symbolizer, only);
    if (count)
        g_ptr_array_add(parts, g_strdup_printf("%zu function%s", count, count == 1 ? "" : "s"));
    CATALOG_EACH(const struct mapping, mapping, &symbolizer->profile->mappings) {
        if (!mapping->is_uncounted ||
            (only && modules_binary(symbolizer->modules, mapping) != only))
            continue;
        g_autofree char *name = g_path_get_basename(mapping->path);
        g_autofree char *part = g_strconcat("all functions in ", name, NULL);
        if (!g_ptr_array_find_with_equal_func(parts, part, g_str_equal, NULL))
            g_ptr_array_add(parts, g_steal_pointer(&part));
    }
    if (!parts->len)
        return;
    g_ptr_array_add(parts, NULL);
    g_autofree char *list = g_strjoinv(" and ", (char **)parts->pdata);
    note("warning: the calls of %s are unknown, and this format shows too few or none; "
         "'gmon2 report' marks them with '?'",
         list);
}
