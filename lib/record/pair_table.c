#include "pair_table.h"

_Static_assert(offsetof(struct pair_index, offset_mask) == PAIR_INDEX_MASK &&
                   offsetof(struct pair_index, buckets) == PAIR_INDEX_BUCKETS &&
                   offsetof(struct pair_entry, first) == PAIR_ENTRY_FIRST &&
                   offsetof(struct pair_entry, second) == PAIR_ENTRY_SECOND &&
                   offsetof(struct pair_entry, count) == PAIR_ENTRY_COUNT &&
                   offsetof(struct pair_entry, next) == PAIR_ENTRY_NEXT,
               "pair_layout.h is out of date");

enum {
    FIRST_CHUNK = 4,
    FIRST_COLD_CHUNK = 2,
    LARGEST_CHUNK = 8192,
    FIRST_BUCKETS = 32,
    FIRST_COLD_BUCKETS = 4,
    /* A collision costs a mispredicted branch, so the index is kept sparse while that is cheap. */
    SPARSE_BUCKETS_PER_ENTRY = 8,
    MOST_SPARSE_BUCKETS = 1 << 16,
    MOST_BUCKETS = 1 << 28,
    ENTRIES_PER_SPARE = 4,
    MOST_SPARES = 64,
};

/* In place of `first`, in a spare entry. */
#define NO_KEY UINT64_MAX

static const struct pair_entry chain_end = {.first = UINT64_MAX, .second = UINT64_MAX};

const struct pair_index empty_pair_index = {0, {(struct pair_entry *)&chain_end}};

static size_t bucket_count(const struct pair_table *table)
{
    return table->index ? table->index->offset_mask / sizeof(void *) + 1 : 0;
}

static void link_entry(struct pair_index *index, struct pair_entry *entry, bool may_lead)
{
    struct pair_entry **place = &index->buckets[pair_bucket(index, entry->first, entry->second)];
    if (!may_lead && (*place)->count > entry->count)
        place = &(*place)->next;
    entry->next = *place;
    *place = entry;
}

static void empty_buckets(struct pair_index *index)
{
    for (size_t i = 0; i <= index->offset_mask / sizeof(void *); i++)
        __atomic_store_n(&index->buckets[i], (struct pair_entry *)&chain_end, __ATOMIC_RELAXED);
}

static void link_all(struct pair_table *table, struct pair_index *index)
{
    FOR_EACH_PAIR(entry, table)
        if (!table->has_had_spares || entry->first != NO_KEY)
            link_entry(index, entry, false);
    table->index = index;
    table->is_hidden = false;
}

void pair_table_hide(struct pair_table *table)
{
    if (!table->index)
        return;
    empty_buckets(table->index);
    table->is_hidden = true;
}

void pair_table_reveal(struct pair_table *table)
{
    if (!table->is_hidden)
        return;
    empty_buckets(table->index); /* a spare may have been linked while it was being hidden */
    link_all(table, table->index);
}

static void grow_index(struct pair_table *table, struct arena *arena)
{
    size_t first_count = table->is_cold ? FIRST_COLD_BUCKETS : FIRST_BUCKETS;
    size_t count = table->index ? 2 * bucket_count(table) : first_count;
    struct pair_index *index = arena_take(arena, sizeof *index + count * sizeof(void *));
    if (!index)
        return; /* chains get longer, and nothing is lost */
    index->offset_mask = (count - 1) * sizeof(void *);
    empty_buckets(index);
    link_all(table, index);
}

static bool is_crowded(const struct pair_table *table)
{
    size_t count = bucket_count(table);
    if (count < MOST_SPARSE_BUCKETS && !table->is_cold)
        return table->size * SPARSE_BUCKETS_PER_ENTRY >= count;
    return table->size >= count && count < MOST_BUCKETS;
}

static struct pair_chunk *chunk_with_room(struct pair_table *table, struct arena *arena)
{
    struct pair_chunk *newest = table->newest;
    if (newest && newest->used < newest->capacity)
        return newest;
    size_t first_capacity = table->is_cold ? FIRST_COLD_CHUNK : FIRST_CHUNK;
    size_t capacity = newest ? 2 * newest->capacity : first_capacity;
    if (capacity > LARGEST_CHUNK)
        capacity = LARGEST_CHUNK;
    struct pair_chunk *chunk = arena_take(arena, sizeof *chunk + capacity * sizeof *chunk->entries);
    if (!chunk)
        return NULL;
    chunk->older = newest;
    chunk->older_entries = table->size;
    chunk->used = 0;
    chunk->capacity = capacity;
    WRITE_SHARED(table->newest, chunk);
    return chunk;
}

struct pair_entry *pair_table_get(struct pair_table *table, struct arena *arena, uint64_t first,
                                  uint64_t second)
{
    pair_table_reveal(table);
    struct pair_entry *entry = pair_table_find(table, first, second);
    return entry ? entry : pair_table_add(table, arena, first, second);
}

struct pair_entry *pair_table_add(struct pair_table *table, struct arena *arena, uint64_t first,
                                  uint64_t second)
{
    if (is_crowded(table))
        grow_index(table, arena);
    struct pair_chunk *chunk = table->index ? chunk_with_room(table, arena) : NULL;
    if (!chunk)
        return NULL;
    struct pair_entry *entry = &chunk->entries[chunk->used];
    entry->first = first;
    entry->second = second;
    entry->count = entry->settled = 0;
    link_entry(table->index, entry, true);
    WRITE_SHARED(chunk->used, chunk->used + 1);
    table->size++;
    return entry;
}

size_t pair_table_add_spares(struct pair_table *table, struct pair_entry **spares)
{
    struct pair_chunk *chunk = table->newest;
    if (*spares || !chunk)
        return 0;
    size_t count = table->size / ENTRIES_PER_SPARE, room = chunk->capacity - chunk->used;
    count = count < MOST_SPARES ? count : MOST_SPARES;
    count = count < room ? count : room;
    for (size_t i = count; i-- > 0;) {
        struct pair_entry *spare = &chunk->entries[chunk->used + i];
        *spare = (struct pair_entry){.first = NO_KEY, .next = *spares};
        *spares = spare;
    }
    table->has_had_spares = true;
    WRITE_SHARED(chunk->used, chunk->used + count);
    table->size += count;
    return count;
}

static bool swap_if_unchanged(struct pair_entry **place, struct pair_entry *seen,
                              struct pair_entry *replacement)
{
    return __atomic_compare_exchange_n(place, &seen, replacement, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

struct pair_entry *pair_table_use_spare(struct pair_table *table, struct pair_entry **spares,
                                        uint64_t first, uint64_t second)
{
    struct pair_index *index = READ_SHARED(table->index);
    struct pair_entry *entry = READ_SHARED(*spares);
    if (!index || !entry || table->is_hidden || !swap_if_unchanged(spares, entry, entry->next))
        return NULL;
    /* The key comes last. Until then, a handler that links all entries anew leaves this one out,
     * and so cannot meet these stores to `next` and make a circle. */
    struct pair_entry **bucket = &index->buckets[pair_bucket(index, first, second)];
    do
        entry->next = READ_SHARED(*bucket);
    while (!swap_if_unchanged(bucket, entry->next, entry));
    entry->second = second;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    entry->first = first;
    __atomic_thread_fence(__ATOMIC_RELEASE); /* before the first count */
    return entry;
}
