/* Distinct values in order of arrival. A value starts with its key, which is compared as bytes
 * and so must have no padding. Values never move, so a pointer to one stands for it. */
#ifndef SUPPORT_CATALOG_H
#define SUPPORT_CATALOG_H

#include <glib.h>

struct catalog {
    GHashTable *entries;
    GPtrArray *values;
};

void catalog_init(struct catalog *catalog);
void catalog_clear(struct catalog *catalog);

/* The value with this key. A new one is value_size bytes long, and zero after the key. */
void *catalog_intern(struct catalog *catalog, const void *key, size_t key_size, size_t value_size);

/* The place of a value in order of arrival, from 0. */
guint catalog_index(const void *value);

#define CATALOG_EACH(type, value, catalog) ARRAY_EACH(type, value, (catalog)->values)

/* Declares type *value and runs through a GPtrArray. */
#define ARRAY_EACH(type, value, array)                                                             \
    for (guint value##_index = 0, value##_done = 0; !value##_done; value##_done = 1)               \
        for (__typeof__(type) *(value) = NULL;                                                     \
             value##_index < (array)->len && ((value) = (array)->pdata[value##_index], 1);         \
             value##_index++)

#endif
