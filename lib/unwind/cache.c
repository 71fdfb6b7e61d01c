#include "cache.h"

#include "modules.h"
#include "unwind.h"

#include <stdatomic.h>

enum { FEWEST_SETS = 8, MOST_SETS = 512, WAYS = 4 };

struct tag {
    atomic_uint sequence; /* odd during a write */
    atomic_uint stamp;
    atomic_uintptr_t address;
};

static struct set {
    _Alignas(64) struct tag tags[WAYS];
    struct frame_rules rules[WAYS];
} sets[MOST_SETS];

/* Only the first sets are used, and more as they fill, so that a small program touches few pages.
 * An entry that growth leaves in the wrong set is merely not found. */
static atomic_uint sets_in_use = FEWEST_SETS, stores;

static atomic_uint unloads;

#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

/* Never 0, which an unused slot has. */
uint32_t rules_cache_stamp(struct checked_memory *memory, uintptr_t address)
{
    return (module_fingerprint(memory, address) + atomic_load(&unloads)) << 1 | 1;
}

void unwind_forget_code(void)
{
    atomic_fetch_add(&unloads, 1);
}

static struct set *set_of(uintptr_t address)
{
    return &sets[(uint32_t)address * 0x9e3779b1U >> 20 & (PEEK(sets_in_use) - 1)];
}

bool rules_cache_find(uint32_t stamp, uintptr_t address, struct frame_rules *rules)
{
    struct set *set = set_of(address);
    for (unsigned way = 0; way < WAYS; way++) {
        struct tag *tag = &set->tags[way];
        unsigned sequence = atomic_load_explicit(&tag->sequence, memory_order_acquire);
        if (PEEK(tag->address) != address || PEEK(tag->stamp) != stamp || sequence & 1)
            continue;
        frame_rules_copy(rules, &set->rules[way]);
        atomic_thread_fence(memory_order_acquire);
        return PEEK(tag->sequence) == sequence;
    }
    return false;
}

static void grow_if_full(void)
{
    unsigned count = PEEK(sets_in_use);
    if (count < MOST_SETS && atomic_fetch_add(&stores, 1) >= count * WAYS)
        atomic_compare_exchange_strong(&sets_in_use, &count, 2 * count);
}

/* Each in turn. */
static unsigned way_to_replace(struct set *set)
{
    unsigned writes = 0;
    for (unsigned way = 0; way < WAYS; way++)
        writes += PEEK(set->tags[way].sequence) / 2;
    return writes % WAYS;
}

void rules_cache_store(uint32_t stamp, uintptr_t address, const struct frame_rules *rules)
{
    grow_if_full();
    struct set *set = set_of(address);
    unsigned first = way_to_replace(set);
    /* A slot stays busy for ever in the child of a fork that caught its writer, so try the rest. */
    for (unsigned i = 0; i < WAYS; i++) {
        unsigned way = (first + i) % WAYS;
        struct tag *tag = &set->tags[way];
        unsigned sequence = PEEK(tag->sequence) & ~1U;
        if (!atomic_compare_exchange_strong(&tag->sequence, &sequence, sequence + 1))
            continue;
        atomic_thread_fence(memory_order_release);
        atomic_store_explicit(&tag->address, address, memory_order_relaxed);
        atomic_store_explicit(&tag->stamp, stamp, memory_order_relaxed);
        frame_rules_copy(&set->rules[way], rules);
        atomic_store_explicit(&tag->sequence, sequence + 2, memory_order_release);
        return;
    }
}
