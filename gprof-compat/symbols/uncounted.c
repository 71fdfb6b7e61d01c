#include "symbols/uncounted.h"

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
