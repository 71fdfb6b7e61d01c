#include "comparison/versions.h"

#include "support/order.h"
#include "symbols/names.h"

/* Past this many pairs to weigh, equal symbols are taken to be the same function. */
enum { MAX_CANDIDATE_PAIRS = 1 << 22 };

static void join(struct version *old, struct version *new)
{
    old->partner = new;
    new->partner = old;
}

static void pair_equal_symbols(GPtrArray *const versions[2])
{
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    ARRAY_EACH(struct version, old, versions[OLD]) {
        g_hash_table_insert(by_symbol, (char *)old->symbol, old);
    }
    ARRAY_EACH(struct version, new, versions[NEW]) {
        struct version *old = g_hash_table_lookup(by_symbol, new->symbol);
        if (old)
            join(old, new);
    }
}

/* The demangler counts lambdas from 1 in plain digits, where a symbol has "_", "0_" and so on. */
static int compare_numbers(const void *first, const void *second)
{
    const struct version *a = *(struct version *const *)first,
                         *b = *(struct version *const *)second;
    g_autofree char *name_a = function_signature(&(struct function){.symbol = a->symbol});
    g_autofree char *name_b = function_signature(&(struct function){.symbol = b->symbol});
    return strverscmp(name_a, name_b);
}

static int compare_calls(const void *first, const void *second)
{
    const struct version *a = *(struct version *const *)first,
                         *b = *(struct version *const *)second;
    return ORDER(a->calls, b->calls);
}

/* Whether they were only put in another order, which their exact calls give away. */
static bool pair_if_reordered(GPtrArray *const versions[2])
{
    if (versions[OLD]->len != versions[NEW]->len)
        return false;
    g_autoptr(GPtrArray) old = g_ptr_array_copy(versions[OLD], NULL, NULL);
    g_autoptr(GPtrArray) new = g_ptr_array_copy(versions[NEW], NULL, NULL);
    g_ptr_array_sort(old, compare_calls);
    g_ptr_array_sort(new, compare_calls);
    for (guint i = 0; i < old->len; i++) {
        if (compare_calls(&old->pdata[i], &new->pdata[i]) != 0)
            return false;
    }
    for (guint i = 0; i < old->len; i++)
        join(old->pdata[i], new->pdata[i]);
    return true;
}

static double relative_distance(uint64_t a, uint64_t b)
{
    return a == b ? 0 : 1 - (double)MIN(a, b) / (double)MAX(a, b);
}

/* Equal calls say the most, and equal numbers the least. */
static float unlikeness(const struct version *a, const struct version *b)
{
    return (float)((a->calls != b->calls) + relative_distance(a->calls, b->calls) +
                   relative_distance(a->total, b->total) / 4 + (a->symbol != b->symbol) / 100.0);
}

/* Finds a partner for each of `few`, keeping the order, so that they are as alike as can be. */
static void align(const GPtrArray *few, const GPtrArray *many)
{
    /* The cost of pairing the first i of `few` while skipping j of `many` is at [i][j]. */
    size_t columns = many->len - few->len + 1;
    float *costs = g_new0(float, (few->len + 1) * columns);
    for (size_t i = 1; i <= few->len; i++) {
        for (size_t j = 0; j < columns; j++) {
            float paired = costs[(i - 1) * columns + j] +
                           unlikeness(few->pdata[i - 1], many->pdata[i - 1 + j]);
            costs[i * columns + j] = j ? MIN(paired, costs[i * columns + j - 1]) : paired;
        }
    }
    for (size_t i = few->len, j = columns - 1; i > 0; i--) {
        while (j && costs[i * columns + j] == costs[i * columns + j - 1])
            j--;
        join(few->pdata[i - 1], many->pdata[i - 1 + j]);
    }
    g_free(costs);
}

static GPtrArray *unpaired_in_order(const GPtrArray *versions, GCompareFunc order)
{
    GPtrArray *unpaired = g_ptr_array_new();
    ARRAY_EACH(struct version, version, versions) {
        if (!version->partner)
            g_ptr_array_add(unpaired, version);
    }
    g_ptr_array_sort(unpaired, order);
    return unpaired;
}

/* Else their symbols differ in something without an order, such as Rust's hashes. */
static bool are_numbered(GPtrArray *const versions[2])
{
    const GPtrArray *longer = versions[versions[NEW]->len > versions[OLD]->len];
    return longer->len > 1 && compare_numbers(&longer->pdata[0], &longer->pdata[1]) != 0;
}

void pair_versions(GPtrArray *const versions[2], bool is_same_build)
{
    bool is_settled =
        is_same_build || (uint64_t)versions[OLD]->len * versions[NEW]->len > MAX_CANDIDATE_PAIRS;
    bool is_numbered = !is_settled && are_numbered(versions);
    if (!is_numbered)
        pair_equal_symbols(versions);
    if (is_settled)
        return;
    GCompareFunc order = is_numbered ? compare_numbers : compare_calls;
    g_autoptr(GPtrArray) old = unpaired_in_order(versions[OLD], order);
    g_autoptr(GPtrArray) new = unpaired_in_order(versions[NEW], order);
    if (!pair_if_reordered((GPtrArray *[]){old, new}))
        align(old->len < new->len ? old : new, old->len < new->len ? new : old);
}
