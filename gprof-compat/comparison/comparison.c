#include "comparison/comparison.h"

#include <math.h>

#include "comparison/causes.h"
#include "comparison/sampling_error.h"
#include "reports/breakdown.h"
#include "support/order.h"
#include "symbols/uncounted.h"

const char *const CHANGE_ORDER_NAMES[] = {"cause", "self", "total", "calls", "per-call", NULL};

static void add_samples(struct comparison *comparison, unsigned side)
{
    const struct tally *samples = &comparison->symbolizers[side]->profile->samples;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    TALLY_EACH(stack, samples) {
        uint64_t amount = tally_amount(samples, stack);
        symbolize_stack(comparison->symbolizers[side], stack, comparison->with_inlined, functions);
        change_of(comparison, side, functions->pdata[0])->self[side] += amount;
        ARRAY_EACH(const struct function, function, functions) {
            struct change *change = change_of(comparison, side, function);
            change->total[side] += change->last_counted == stack ? 0 : amount;
            change->last_counted = stack;
        }
    }
    comparison->all.self[side] = comparison->all.total[side] = samples->total;
}

static void add_calls(struct comparison *comparison, unsigned side)
{
    struct symbolizer *symbolizer = comparison->symbolizers[side];
    const struct tally *calls = &symbolizer->profile->calls;
    TALLY_EACH(call, calls) {
        const struct function *ends[2];
        find_call_ends(symbolizer, call, false, ends);
        change_of(comparison, side, ends[CALLEE])->calls[side] += tally_amount(calls, call);
    }
    comparison->all.calls[side] = calls->total;
    GHashTableIter each;
    g_hash_table_iter_init(&each, comparison->pairing.identity_of[side]);
    for (void *function; g_hash_table_iter_next(&each, &function, NULL);)
        change_of(comparison, side, function)->has_unknown_calls[side] |=
            calls_are_unknown(symbolizer, function);
}

/* Of a module that could not be counted at all, a profile lists only the functions with samples. */
static void mark_uncounted_modules(struct comparison *comparison, unsigned side)
{
    struct symbolizer *symbolizer = comparison->symbolizers[side];
    CATALOG_EACH(const struct mapping, mapping, &symbolizer->profile->mappings) {
        const char *module = modules_name(symbolizer->modules, mapping);
        for (guint i = 0; mapping->is_uncounted && i < comparison->pairing.identities->len; i++) {
            struct change *change = &comparison->by_identity[i];
            change->has_unknown_calls[side] |= change->identity->function->module == module;
        }
    }
}

static bool explains_something(const struct change *change)
{
    return !is_within_error(change->explains, change->explains_variance);
}

static double known_call_difference(const struct change *change)
{
    return are_calls_known(change) ? difference(change->calls) : 0;
}

struct comparison *compare_profiles(struct symbolizer *const symbolizers[2], bool with_inlined)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    struct pairing pairing = pair_functions(symbolizers, with_inlined);
    *comparison = (struct comparison){
        .symbolizers = {symbolizers[OLD], symbolizers[NEW]},
        .with_inlined = with_inlined,
        .pairing = pairing,
        .by_identity = g_new0(struct change, pairing.identities->len),
        .changes = g_ptr_array_new(),
    };
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    ARRAY_EACH(const struct identity, identity, pairing.identities) {
        comparison->by_identity[identity->index].identity = identity;
        g_ptr_array_add(functions, (void *)identity->function);
    }
    comparison->captions = captions_new(functions);
    for (unsigned side = OLD; side <= NEW; side++) {
        add_samples(comparison, side);
        add_calls(comparison, side);
        mark_uncounted_modules(comparison, side);
    }
    find_causes(comparison);
    for (guint i = 0; i < pairing.identities->len; i++) {
        struct change *change = &comparison->by_identity[i];
        if (difference(change->self) || difference(change->total) ||
            known_call_difference(change) || explains_something(change))
            g_ptr_array_add(comparison->changes, change);
    }
    return comparison;
}

void keep_changes_of(struct comparison *comparison, GHashTable *functions)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, functions);
    for (void *function; g_hash_table_iter_next(&each, &function, NULL);) {
        g_hash_table_add(wanted, change_of(comparison, OLD, function));
        g_hash_table_add(wanted, change_of(comparison, NEW, function));
    }
    g_autoptr(GPtrArray) all = comparison->changes;
    comparison->changes = g_ptr_array_new();
    ARRAY_EACH(struct change, change, all) {
        if (g_hash_table_contains(wanted, change))
            g_ptr_array_add(comparison->changes, change);
    }
}

bool is_noise(const struct comparison *comparison, const uint64_t pair[2])
{
    return is_within_error(difference(pair),
                           sampling_variance(comparison->symbolizers[OLD]->profile, pair[OLD]) +
                               sampling_variance(comparison->symbolizers[NEW]->profile, pair[NEW]));
}

double change_in_calls(const struct change *change)
{
    if (!change->calls[OLD])
        return change->calls[NEW] ? INFINITY : 0;
    return difference(change->calls) * 100 / (double)change->calls[OLD];
}

double time_per_call(const struct change *change, unsigned side)
{
    if (!change->calls[side] || change->has_unknown_calls[side])
        return -1;
    return (double)change->total[side] / (double)change->calls[side];
}

struct ordering {
    const struct comparison *comparison;
    enum change_order order;
};

enum { SORT_KEYS = 7 };

/* Causes come first, and of those the ones that go the way the whole went. Then come the changes
 * that are no noise. */
static void fill_sort_keys(const struct ordering *ordering, const struct change *change,
                           double keys[SORT_KEYS])
{
    const struct comparison *comparison = ordering->comparison;
    double self = fabs(difference(change->self)), total = fabs(difference(change->total));
    double calls = fabs(known_call_difference(change));
    double cause = explains_something(change) ? change->explains : 0;
    bool goes_with_all = is_noise(comparison, comparison->all.self) ||
                         (cause > 0) == (difference(comparison->all.self) > 0);
    double old_per_call = time_per_call(change, OLD), new_per_call = time_per_call(change, NEW);
    const double chosen[] = {
        [BY_CAUSE] = cause && goes_with_all,
        [BY_SELF_CHANGE] = self,
        [BY_TOTAL_CHANGE] = total,
        [BY_CALLS_CHANGE] = calls,
        [BY_PER_CALL_CHANGE] =
            old_per_call < 0 || new_per_call < 0 ? -1 : fabs(new_per_call - old_per_call),
    };
    const double all[SORT_KEYS] = {chosen[ordering->order],
                                   fabs(cause),
                                   is_noise(comparison, change->self) ? 0 : self,
                                   calls,
                                   is_noise(comparison, change->total) ? 0 : total,
                                   self,
                                   total};
    memcpy(keys, all, sizeof all);
}

static int compare_changes(const void *first, const void *second, void *ordering)
{
    const struct change *a = *(struct change *const *)first, *b = *(struct change *const *)second;
    double a_keys[SORT_KEYS], b_keys[SORT_KEYS];
    fill_sort_keys(ordering, a, a_keys);
    fill_sort_keys(ordering, b, b_keys);
    for (size_t i = 0; i < SORT_KEYS; i++) {
        if (a_keys[i] != b_keys[i])
            return ORDER(b_keys[i], a_keys[i]);
    }
    return strcmp(a->identity->function->symbol, b->identity->function->symbol);
}

void sort_changes(struct comparison *comparison, enum change_order order)
{
    g_ptr_array_sort_with_data(comparison->changes, compare_changes,
                               &(struct ordering){comparison, order});
}
