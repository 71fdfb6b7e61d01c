#include "support/intern.h"

#include <glib.h>

#include "support/hash.h"

/* g_intern_string keeps each table that it outgrows, which comes to 2 GB for a million strings. */
const char *intern(const char *text)
{
    enum { BLOCK_SIZE = 1 << 16 };
    static GStringChunk *strings;
    static GHashTable *known;
    if (!text)
        return NULL;
    if (!strings) {
        strings = g_string_chunk_new(BLOCK_SIZE);
        known = g_hash_table_new(hash_text, g_str_equal);
    }
    char *kept = g_hash_table_lookup(known, text);
    if (!kept)
        g_hash_table_add(known, kept = g_string_chunk_insert(strings, text));
    return kept;
}
