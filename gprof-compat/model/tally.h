/* An amount for each distinct stack and set of labels. */
#ifndef MODEL_TALLY_H
#define MODEL_TALLY_H

#include <stdbool.h>
#include <stdint.h>

#include "support/catalog.h"

enum { MAX_STACK_DEPTH = 1024 };

struct stack {
    const struct labels *labels;
    size_t depth;
    const struct location *frames[]; /* innermost first */
};

/* The two frames of a call. */
enum { CALLEE, CALLER };

struct tally {
    struct catalog stacks;
    GArray *amounts;
    uint64_t total;
};

void tally_init(struct tally *tally);
void tally_clear(struct tally *tally);

/* False if the total would pass INT64_MAX. So no sum within a tally can overflow. */
bool tally_add(struct tally *tally, const struct labels *labels,
               const struct location *const *frames, size_t depth, uint64_t amount);

/* Adds a stack of another tally, with its amount there. */
void tally_add_from(struct tally *tally, const struct tally *source, const struct stack *stack);

/* Clears the tally, which then takes over all that the successor holds. */
void tally_replace(struct tally *tally, const struct tally *successor);

#define TALLY_EACH(value, tally) CATALOG_EACH(const struct stack, value, &(tally)->stacks)

static inline uint64_t tally_amount(const struct tally *tally, const struct stack *stack)
{
    return g_array_index(tally->amounts, uint64_t, catalog_index(stack));
}

#endif
