#include "stacks.h"

#include "limit.h"
#include "os/kernel.h"

#include <stdatomic.h>

enum { IS_ADDING = 1 };

/* A larger store changes hands as it is. A copy would be slow, and need the memory twice. */
enum { MOST_BYTES_TO_COPY = 1 << 20 };

enum { MOST_MILLISECONDS_FOR_ADDER = 200 };

/* Of the process's own stacks, and of windows'. */
static atomic_size_t bytes_in_process[2];

static atomic_size_t *bytes_beside(const struct stack_store *store)
{
    return &bytes_in_process[store->is_for_window];
}

static struct stack_store *new_store_for(const struct stacks *stacks)
{
    struct stack_store *store = stack_store_new();
    if (store)
        store->is_for_window = stacks->is_for_window;
    return store;
}

static struct stack_store *store_in(uintptr_t word)
{
    return (struct stack_store *)(word & ~(uintptr_t)IS_ADDING);
}

static void release_all(struct stack_store *store)
{
    while (store) {
        struct stack_store *next = store->next;
        *bytes_beside(store) -= store->counted_bytes;
        stack_store_release(store);
        store = next;
    }
}

static bool add_within(struct stack_store *store, const struct stack_sample *sample, size_t limit)
{
    bool may_grow =
        *bytes_beside(store) < limit || store->counted_bytes < STACK_BYTES_OF_ANY_THREAD;
    bool is_added = stack_store_add(store, sample, may_grow);
    size_t growth = stack_store_bytes(store) - store->counted_bytes;
    if (growth) {
        store->counted_bytes += growth;
        *bytes_beside(store) += growth;
    }
    return is_added;
}

/* Tries the sample with only its innermost frames. */
static bool add_cut(struct stack_store *store, struct stack_sample sample, size_t kept,
                    size_t limit)
{
    uint64_t frames[SHORT_STACK_FRAMES + 1];
    if (sample.depth > kept + 1) {
        for (size_t i = 0; i < kept; i++)
            frames[i] = sample.frames[i];
        frames[kept] = STACK_TRUNCATED;
        sample.frames = frames;
        sample.depth = kept + 1;
        limit_note(LIMIT_STACKS);
    }
    return add_within(store, &sample, limit);
}

static void add_as_well_as_fits(struct stack_store *store, struct stack_sample sample)
{
    if (add_within(store, &sample, MOST_WHOLE_STACK_BYTES) ||
        add_cut(store, sample, SHORT_STACK_FRAMES, MOST_SHORT_STACK_BYTES) ||
        add_cut(store, sample, 1, MOST_STACK_BYTES))
        return;
    /* This takes one sample for each ledger at most. */
    sample.frames = (const uint64_t[]){ADDRESS_OTHER};
    sample.depth = 1;
    limit_note(LIMIT_STACKS);
    add_within(store, &sample, SIZE_MAX);
}

/* If stacks_clear takes the store away meanwhile, it leaves the releasing to the adder. */
void stacks_add(struct stacks *stacks, struct stack_sample sample)
{
    struct stack_store *store = store_in(atomic_fetch_or(&stacks->store, IS_ADDING));
    if (!store) {
        store = new_store_for(stacks);
        stacks->store = (uintptr_t)store | IS_ADDING;
    }
    if (store)
        add_as_well_as_fits(store, sample);
    uintptr_t expected = (uintptr_t)store | IS_ADDING;
    if (!atomic_compare_exchange_strong(&stacks->store, &expected, (uintptr_t)store))
        release_all(store);
}

void stacks_clear(struct stacks *stacks)
{
    uintptr_t taken = atomic_exchange(&stacks->store, 0);
    if (!(taken & IS_ADDING))
        release_all(store_in(taken));
}

void stacks_visit(const struct stacks *stacks, stack_visitor *visit, void *closure)
{
    for (const struct stack_store *store = store_in(stacks->store); store; store = store->next)
        stack_store_visit(store, visit, closure);
}

void stacks_park(struct stacks *stacks, uintptr_t start, uintptr_t end, frame_parker *park,
                 void *closure)
{
    for (struct stack_store *store = store_in(stacks->store); store; store = store->next)
        stack_store_park(store, start, end, park, closure);
}

static void add_to(void *stacks, const struct stack_sample *sample)
{
    stacks_add(stacks, *sample);
}

static struct stack_store *take_between_samples(struct stacks *stacks)
{
    for (int waited = 0; waited < MOST_MILLISECONDS_FOR_ADDER; waited++) {
        uintptr_t idle = (uintptr_t)store_in(stacks->store);
        if (atomic_compare_exchange_strong(&stacks->store, &idle, 0))
            return store_in(idle);
        kernel_sleep_ms(1);
    }
    return NULL;
}

void stacks_move(struct stacks *from, struct stacks *to, ledger_changer *change, void *closure)
{
    struct stack_store *store = take_between_samples(from);
    if (!store)
        return;
    stack_store_relabel(store, change, closure);
    if (!to->store)
        to->store = (uintptr_t)new_store_for(to);
    struct stack_store *first = store_in(to->store);
    if (first && store->counted_bytes > MOST_BYTES_TO_COPY) {
        store->next = first->next;
        first->next = store;
        return;
    }
    *bytes_beside(store) -= store->counted_bytes; /* first, to leave room for the copy */
    stack_store_visit(store, add_to, to);
    stack_store_release(store);
}

void stacks_after_fork(void)
{
    bytes_in_process[0] = bytes_in_process[1] = 0;
}
