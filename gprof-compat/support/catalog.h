/* Distinct values in order of arrival. A value starts with its key, which is compared as bytes
 * and so must have no padding. Values never move, so a pointer to one stands for it. */
#ifndef SUPPORT_CATALOG_H
#define SUPPORT_CATALOG_H

#include <glib.h>

#include "support/arrays.h"

struct catalog {
    GPtrArray *values;
    struct catalog_slot *slots;
    size_t capacity; /* a power of two */
    struct objalloc *pool;
};

/* It lies just before each value. */
struct catalog_header {
    guint32 key_size, index;
};

static inline const struct catalog_header *catalog_header_of(const void *value)
{
    return (const struct catalog_header *)value - 1;
}

void catalog_init(struct catalog *catalog);
void catalog_clear(struct catalog *catalog);

/* The value with this key. A new one is value_size bytes long, and zero after the key. */
void *catalog_intern(struct catalog *catalog, const void *key, size_t key_size, size_t value_size);

/* NULL if there is none. */
void *catalog_find(const struct catalog *catalog, const void *key, size_t key_size);

/* The place of a value in order of arrival, from 0. */
static inline guint catalog_index(const void *value)
{
    return catalog_header_of(value)->index;
}

#define CATALOG_EACH(type, value, catalog) ARRAY_EACH(type, value, (catalog)->values)

#endif
