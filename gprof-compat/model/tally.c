#include "model/tally.h"

void tally_init(struct tally *tally)
{
    catalog_init(&tally->stacks);
    tally->amounts = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    tally->total = 0;
}

void tally_clear(struct tally *tally)
{
    catalog_clear(&tally->stacks);
    g_array_unref(tally->amounts);
}

bool tally_add(struct tally *tally, const struct labels *labels,
               const struct location *const *frames, size_t depth, uint64_t amount)
{
    g_assert(depth > 0 && depth <= MAX_STACK_DEPTH);
    if (amount > INT64_MAX - tally->total)
        return false;
    if (amount == 0)
        return true;

    size_t frames_size = depth * sizeof(void *), size = sizeof(struct stack) + frames_size;
    struct stack *key = g_alloca(size);
    key->labels = labels;
    key->depth = depth;
    memcpy(key->frames, frames, frames_size);
    guint index = catalog_index(catalog_intern(&tally->stacks, key, size, size));
    if (index == tally->amounts->len)
        g_array_set_size(tally->amounts, index + 1);
    g_array_index(tally->amounts, uint64_t, index) += amount;
    tally->total += amount;
    return true;
}

void tally_add_from(struct tally *tally, const struct tally *source, const struct stack *stack)
{
    tally_add(tally, stack->labels, stack->frames, stack->depth, tally_amount(source, stack));
}

void tally_replace(struct tally *tally, const struct tally *successor)
{
    tally_clear(tally);
    *tally = *successor;
}
