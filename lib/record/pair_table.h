/* A hash table from a pair of numbers to a count: arcs, samples, blocks and the writers' tallies.
 *
 * Entries never move and an outgrown index stays valid. So a lookup that a signal interrupts needs
 * no protection, even if the handler grows the table: it finds the right entry or none. Other
 * threads may walk the entries at any time. Adding is for the owner, with signals blocked. */
#ifndef GMON2_PAIR_TABLE_H
#define GMON2_PAIR_TABLE_H

#include "os/arena.h"
#include "os/compiler.h"
#include "pair_layout.h"

#include <stdbool.h>
#include <stdint.h>

struct pair_entry {
    _Alignas(8) uint64_t first;
    uint64_t second;
    uint64_t count;
    /* The part of count that was reset or moved elsewhere. No other thread may lower count itself:
     * the owner's increment is not atomic. */
    uint64_t settled;
    struct pair_entry *next;
};

struct pair_index {
    uintptr_t offset_mask;
    /* Chains end in an entry that matches nothing, so that a probe needs no test for NULL. */
    struct pair_entry *buckets[];
};

struct pair_chunk {
    struct pair_chunk *older;
    size_t older_entries; /* in all older chunks */
    size_t used, capacity;
    struct pair_entry entries[];
};

/* All zero when empty. */
struct pair_table {
    struct pair_index *index;
    struct pair_chunk *newest;
    size_t size;
    bool is_hidden, has_had_spares;
    bool is_cold; /* seldom probed, so it is kept small */
};

/* Where every lookup misses. */
extern const struct pair_index empty_pair_index;

static inline size_t pair_bucket_offset(const struct pair_index *index, uint64_t first,
                                        uint64_t second)
{
    uint32_t hash = (uint32_t)first * PAIR_HASH_FACTOR + (uint32_t)second;
    return hash & index->offset_mask;
}

static inline size_t pair_bucket(const struct pair_index *index, uint64_t first, uint64_t second)
{
    return pair_bucket_offset(index, first, second) / sizeof(void *);
}

/* By bytes, which spares the compiler a shift. */
static inline struct pair_entry *pair_chain(const struct pair_index *index, uint64_t first,
                                            uint64_t second)
{
    size_t offset = pair_bucket_offset(index, first, second);
    return *(struct pair_entry *const *)((const char *)index->buckets + offset);
}

static inline struct pair_entry *pair_index_find(const struct pair_index *index, uint64_t first,
                                                 uint64_t second)
{
    struct pair_entry *entry = pair_chain(index, first, second);
    while (entry && (entry->first != first || entry->second != second))
        entry = entry->next;
    return entry;
}

static inline const struct pair_index *pair_table_index(const struct pair_table *table)
{
    return table->index ? table->index : &empty_pair_index;
}

static inline struct pair_entry *pair_table_find(const struct pair_table *table, uint64_t first,
                                                 uint64_t second)
{
    return pair_index_find(pair_table_index(table), first, second);
}

/* Finds the entry, or adds it with a count of 0. NULL if memory has run out. */
struct pair_entry *pair_table_get(struct pair_table *table, struct arena *arena, uint64_t first,
                                  uint64_t second);

/* For a key that is not in the table, which must not be hidden. */
struct pair_entry *pair_table_add(struct pair_table *table, struct arena *arena, uint64_t first,
                                  uint64_t second);

/* Blocking signals costs more than all the rest of adding an entry. So a table that keeps growing
 * gets spare entries in batches: they count as entries, and have no key yet. The caller keeps the
 * list. Returns how many. */
size_t pair_table_add_spares(struct pair_table *table, struct pair_entry **spares);

/* Gives a spare this key. For the owner, whose signals need not be blocked; a handler that adds at
 * the same moment can at worst leave two entries with one key. NULL if none can be had. */
struct pair_entry *pair_table_use_spare(struct pair_table *table, struct pair_entry **spares,
                                        uint64_t first, uint64_t second);

/* Makes every lookup miss until the next pair_table_reveal or pair_table_get, which it must not
 * overlap. Any thread may call it while the owner looks up. */
void pair_table_hide(struct pair_table *table);
void pair_table_reveal(struct pair_table *table);

static inline uint64_t pair_unsettled(const struct pair_entry *entry)
{
    return READ_SHARED(entry->count) - entry->settled;
}

/* For tables that map to an object, which they keep in place of the count. */
static inline void *pair_object(const struct pair_entry *entry)
{
    return entry ? (void *)(uintptr_t)entry->count : NULL;
}

/* Visits at least the entries that were there when the walk began. `break` does not end it. */
#define FOR_EACH_PAIR(entry, table)                                                                \
    for (struct pair_chunk *chunk_ = READ_SHARED((table)->newest); chunk_; chunk_ = chunk_->older) \
        for (struct pair_entry * (entry) = chunk_->entries,                                        \
                                 *end_ = (entry) + READ_SHARED(chunk_->used);                      \
             (entry) < end_; (entry)++)

#endif
