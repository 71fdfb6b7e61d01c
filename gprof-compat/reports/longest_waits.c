#include "reports/longest_waits.h"

#include "reports/table.h"
#include "support/order.h"
#include "support/text.h"
#include "symbols/names.h"

enum { SHOWN = 8, LONGEST_CHAIN = 8, NAME_WIDTH = 40, USUAL_WIDTH = 100 };

#define LINK " < "

struct chain {
    struct {
        const char *reason;
        const struct function *functions[LONGEST_CHAIN]; /* innermost first; then NULL */
    } key;
    uint64_t time;
};

static bool is_in_libc(const struct function *function)
{
    return g_str_has_prefix(function->module, "libc.so") ||
           g_str_has_prefix(function->module, "libc-2.") ||
           g_str_has_prefix(function->module, "libpthread") ||
           g_str_has_prefix(function->module, "ld-musl");
}

/* Of libc, only the function that the program called tells anything. */
static struct chain chain_of(struct symbolizer *symbolizer, const struct stack *stack)
{
    struct chain chain = {.key.reason = stack->labels->wait};
    size_t first = 0, count = 0;
    while (first + 1 < stack->depth &&
           is_in_libc(symbolize_function(symbolizer, stack->frames[first])) &&
           is_in_libc(symbolize_function(symbolizer, stack->frames[first + 1])))
        first++;
    for (size_t i = first; i < stack->depth && count < LONGEST_CHAIN; i++) {
        const struct function *function = symbolize_function(symbolizer, stack->frames[i]);
        bool says_little = function->is_anonymous || is_in_libc(function) ||
                           g_str_equal(function->symbol, "_start");
        if (i == first || (!says_little && function != chain.key.functions[count - 1]))
            chain.key.functions[count++] = function;
    }
    return chain;
}

static int compare_chains(const void *first, const void *second)
{
    return ORDER((*(struct chain *const *)second)->time, (*(struct chain *const *)first)->time);
}

/* Goes on in further lines, with the same indentation. */
static void append_chain(const struct chain *chain, size_t width, GString *out)
{
    static const char INDENT[] = "      ";
    size_t used = strlen(INDENT);
    g_string_append(out, INDENT);
    for (size_t i = 0; i < LONGEST_CHAIN && chain->key.functions[i]; i++) {
        g_autofree char *name = function_short_name(chain->key.functions[i], NAME_WIDTH);
        if (i && used + strlen(LINK) + text_width(name) > width) {
            g_string_append_printf(out, "\n%s", INDENT);
            used = strlen(INDENT);
        }
        g_string_append_printf(out, "%s%s", i ? LINK : "", name);
        used += (i ? strlen(LINK) : 0) + text_width(name);
    }
    g_string_append_c(out, '\n');
}

void append_longest_waits(struct symbolizer *symbolizer, size_t width, GString *out)
{
    const struct profile *profile = symbolizer->profile;
    const struct tally *tally = profile->measures_wall ? &profile->samples : &profile->waits;
    struct catalog chains;
    catalog_init(&chains);
    TALLY_EACH(stack, tally) {
        if (!stack->labels->wait)
            continue;
        struct chain wanted = chain_of(symbolizer, stack);
        struct chain *chain = catalog_intern(&chains, &wanted, sizeof wanted.key, sizeof wanted);
        chain->time += tally_amount(tally, stack);
    }
    g_ptr_array_sort(chains.values, compare_chains);
    for (guint i = 0; i < MIN(chains.values->len, SHOWN); i++) {
        const struct chain *chain = chains.values->pdata[i];
        uint64_t whole = profile->samples.total + profile->waits.total;
        if (i && chain->time < whole / 1000)
            break;
        g_autofree char *time = format_amount(profile, (double)chain->time);
        g_autofree char *share = format_percent(chain->time, whole);
        g_autofree char *reason = text_printable(chain->key.reason);
        g_string_append_printf(out, "%s  %s s, %s%%: %s\n",
                               i ? "" : "\nLongest waits, over all threads (callee < caller):\n",
                               time, share, reason);
        append_chain(chain, width ? width : USUAL_WIDTH, out);
    }
    catalog_clear(&chains);
}
