/* Two profiles side by side. */
#ifndef COMPARISON_COMPARISON_H
#define COMPARISON_COMPARISON_H

#include "comparison/pairing.h"
#include "symbols/captions.h"

struct change {
    const struct identity *identity; /* NULL for the whole profile */
    uint64_t self[2], total[2], calls[2];
    bool has_unknown_calls[2];
    /* The part of the whole difference that is this function's own doing; see causes.h. */
    double explains, explains_variance;
    const void *last_counted; /* so that recursion adds to total once */
};

struct comparison {
    struct symbolizer *symbolizers[2];
    bool with_inlined;
    struct pairing pairing;
    struct change *by_identity;
    struct change all;
    GPtrArray *changes; /* of the functions that changed */
    struct captions *captions;
};

enum change_order {
    BY_CAUSE,
    BY_SELF_CHANGE,
    BY_TOTAL_CHANGE,
    BY_CALLS_CHANGE,
    BY_PER_CALL_CHANGE
};
extern const char *const CHANGE_ORDER_NAMES[]; /* ends with NULL */

/* The result lives until exit. */
struct comparison *compare_profiles(struct symbolizer *const symbolizers[2], bool with_inlined);

static inline struct change *change_of(const struct comparison *comparison, unsigned side,
                                       const struct function *function)
{
    const struct identity *identity =
        g_hash_table_lookup(comparison->pairing.identity_of[side], function);
    return identity ? &comparison->by_identity[identity->index] : NULL;
}

/* Keeps the changes of a set of functions of either profile. */
void keep_changes_of(struct comparison *comparison, GHashTable *functions);

void sort_changes(struct comparison *comparison, enum change_order order);

static inline double difference(const uint64_t pair[2])
{
    return (double)((int64_t)pair[NEW] - (int64_t)pair[OLD]);
}

static inline bool are_calls_known(const struct change *change)
{
    return !change->has_unknown_calls[OLD] && !change->has_unknown_calls[NEW];
}

/* Whether two times differ by no more than sampling error. */
bool is_noise(const struct comparison *comparison, const uint64_t pair[2]);

/* By how many percent the calls grew; infinite for a function that had none. */
double change_in_calls(const struct change *change);

/* Total time per call; negative if it is not known. */
double time_per_call(const struct change *change, unsigned side);

#endif
