#include "cache.h"

#include "unwind.h"

#include <stdatomic.h>

enum { SET_BITS = 9, WAYS = 4 };

struct tag {
    atomic_uint sequence; /* odd during a write */
    atomic_uint generation;
    atomic_uintptr_t address;
};

static struct set {
    _Alignas(64) struct tag tags[WAYS];
    struct frame_rules rules[WAYS];
} sets[1 << SET_BITS];

static atomic_uint current_generation = 1; /* an unused slot has 0 */

#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

uint32_t rules_cache_generation(void)
{
    return atomic_load(&current_generation);
}

void unwind_forget_code(void)
{
    atomic_fetch_add(&current_generation, 1);
}

static struct set *set_of(uintptr_t address)
{
    return &sets[(uint32_t)address * 0x9e3779b1U >> (32 - SET_BITS)];
}

bool rules_cache_find(uint32_t generation, uintptr_t address, struct frame_rules *rules)
{
    struct set *set = set_of(address);
    for (unsigned way = 0; way < WAYS; way++) {
        struct tag *tag = &set->tags[way];
        unsigned sequence = atomic_load_explicit(&tag->sequence, memory_order_acquire);
        if (PEEK(tag->address) != address || PEEK(tag->generation) != generation || sequence & 1)
            continue;
        frame_rules_copy(rules, &set->rules[way]);
        atomic_thread_fence(memory_order_acquire);
        return PEEK(tag->sequence) == sequence;
    }
    return false;
}

/* A stale slot, or else each in turn. */
static unsigned way_to_replace(struct set *set, uint32_t generation)
{
    unsigned writes = 0;
    for (unsigned way = 0; way < WAYS; way++) {
        if (PEEK(set->tags[way].generation) != generation)
            return way;
        writes += PEEK(set->tags[way].sequence) / 2;
    }
    return writes % WAYS;
}

void rules_cache_store(uint32_t generation, uintptr_t address, const struct frame_rules *rules)
{
    struct set *set = set_of(address);
    unsigned first = way_to_replace(set, generation);
    /* A slot stays busy for ever in the child of a fork that caught its writer, so try the rest. */
    for (unsigned i = 0; i < WAYS; i++) {
        unsigned way = (first + i) % WAYS;
        struct tag *tag = &set->tags[way];
        unsigned sequence = PEEK(tag->sequence) & ~1U;
        if (!atomic_compare_exchange_strong(&tag->sequence, &sequence, sequence + 1))
            continue;
        atomic_thread_fence(memory_order_release);
        atomic_store_explicit(&tag->address, address, memory_order_relaxed);
        atomic_store_explicit(&tag->generation, generation, memory_order_relaxed);
        frame_rules_copy(&set->rules[way], rules);
        atomic_store_explicit(&tag->sequence, sequence + 2, memory_order_release);
        return;
    }
}
