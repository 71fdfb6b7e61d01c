#include "support/intern.h"

#include <glib.h>

/* g_intern_string keeps each table that it outgrows, which comes to 2 GB for a million strings. */
const char *intern(const char *text)
{
    enum { BLOCK_SIZE = 1 << 16 };
    static GStringChunk *strings;
    if (!strings)
        strings = g_string_chunk_new(BLOCK_SIZE);
    return text ? g_string_chunk_insert_const(strings, text) : NULL;
}
