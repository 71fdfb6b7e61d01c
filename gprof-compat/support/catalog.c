#include "support/catalog.h"

#include <stdint.h>

/* The value follows its entry in memory. */
struct entry {
    const void *key;
    guint key_size, index;
};

static guint hash_entry(const void *pointer)
{
    const struct entry *entry = pointer;
    uint64_t hash = entry->key_size;
    for (size_t at = 0; at < entry->key_size; at += sizeof hash) {
        uint64_t word = 0;
        if (entry->key_size - at >= sizeof word)
            memcpy(&word, (const char *)entry->key + at, sizeof word);
        else
            memcpy(&word, (const char *)entry->key + at, entry->key_size - at);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return (guint)hash;
}

static gboolean entries_equal(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return a->key_size == b->key_size && memcmp(a->key, b->key, a->key_size) == 0;
}

void catalog_init(struct catalog *catalog)
{
    catalog->entries = g_hash_table_new_full(hash_entry, entries_equal, g_free, NULL);
    catalog->values = g_ptr_array_new();
}

void catalog_clear(struct catalog *catalog)
{
    g_hash_table_unref(catalog->entries);
    g_ptr_array_unref(catalog->values);
}

enum { VALUE_OFFSET = 16 };
G_STATIC_ASSERT(sizeof(struct entry) <= VALUE_OFFSET);

void *catalog_intern(struct catalog *catalog, const void *key, size_t key_size, size_t value_size)
{
    struct entry *entry = g_hash_table_lookup(catalog->entries, &(struct entry){key, key_size, 0});
    if (!entry) {
        entry = g_malloc0(VALUE_OFFSET + value_size);
        void *value = memcpy((char *)entry + VALUE_OFFSET, key, key_size);
        *entry = (struct entry){value, key_size, catalog->values->len};
        g_hash_table_add(catalog->entries, entry);
        g_ptr_array_add(catalog->values, value);
    }
    return (char *)entry + VALUE_OFFSET;
}

guint catalog_index(const void *value)
{
    return ((const struct entry *)((const char *)value - VALUE_OFFSET))->index;
}
