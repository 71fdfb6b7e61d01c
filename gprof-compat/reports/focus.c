#include "reports/focus.h"

static bool has_any(const GPtrArray *functions, GHashTable *set)
{
    ARRAY_EACH(const struct function, function, functions) {
        if (g_hash_table_contains(set, function))
            return true;
    }
    return false;
}

void keep_stacks(struct symbolizer *symbolizer, GHashTable *focus, GHashTable *ignored,
                 bool with_inlined)
{
    struct profile *profile = symbolizer->profile;
    g_autoptr(GHashTable) on_stacks = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    struct tally kept;
    tally_init(&kept);
    TALLY_EACH(stack, &profile->samples) {
        symbolize_stack(symbolizer, stack, with_inlined, functions);
        if ((focus && !has_any(functions, focus)) || (ignored && has_any(functions, ignored)))
            continue;
        tally_add_from(&kept, &profile->samples, stack);
        ARRAY_EACH(struct function, function, functions) {
            g_hash_table_add(on_stacks, function);
        }
    }
    tally_replace(&profile->samples, &kept);

    tally_init(&kept);
    TALLY_EACH(call, &profile->calls) {
        const struct function *callee =
            symbolize_function(symbolizer, symbolize_call_end(symbolizer, call, CALLEE));
        bool is_wanted = !focus || g_hash_table_contains(on_stacks, callee) ||
                         g_hash_table_contains(focus, callee);
        if (is_wanted && !(ignored && g_hash_table_contains(ignored, callee)))
            tally_add_from(&kept, &profile->calls, call);
    }
    tally_replace(&profile->calls, &kept);
}
