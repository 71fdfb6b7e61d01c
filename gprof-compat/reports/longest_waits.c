#include "reports/longest_waits.h"

#include "model/idle_threads.h"
#include "model/waits.h"
#include "reports/format.h"
#include "reports/table.h"
#include "support/order.h"
#include "support/text.h"
#include "symbols/captions.h"

enum {
    SHOWN = 6,
    SHOWN_OF_IDLE = 3,
    LONGEST_CHAIN = 8,
    LEAST_PERCENT_OF_CHAIN = 2,
    NAME_WIDTH = 60,
    USUAL_WIDTH = 100
};

#define LINK " < "

struct chain {
    const struct function *functions[LONGEST_CHAIN]; /* innermost first; then NULL */
    uint64_t time, by_reason[WAIT_REASON_COUNT];
};

static bool is_in_libc(const struct function *function)
{
    return g_str_has_prefix(function->module, "libc.so") ||
           g_str_has_prefix(function->module, "libc-2.") ||
           g_str_has_prefix(function->module, "libpthread") ||
           g_str_has_prefix(function->module, "ld-musl");
}

static bool says_little(const struct function *function)
{
    return function->is_anonymous || is_in_libc(function) ||
           g_str_equal(function->symbol, "_start");
}

/* Of libc, only the function that the program called tells anything. */
static struct chain chain_of(struct symbolizer *symbolizer, const struct stack *stack)
{
    g_autoptr(GPtrArray) all = g_ptr_array_sized_new(stack->depth);
    symbolize_stack(symbolizer, stack, false, all);
    const struct function **functions = (const struct function **)all->pdata;
    size_t first = 0, count = 1;
    while (first + 1 < all->len && is_in_libc(functions[first]) && is_in_libc(functions[first + 1]))
        first++;
    struct chain chain = {.functions = {functions[first]}};
    for (size_t i = first + 1; i < all->len && count < LONGEST_CHAIN; i++) {
        if (!says_little(functions[i]) && functions[i] != chain.functions[count - 1])
            chain.functions[count++] = functions[i];
    }
    /* In a stripped program, an address is better than nothing. */
    if (count == 1 && first + 1 < all->len && functions[first + 1]->is_anonymous)
        chain.functions[count] = functions[first + 1];
    return chain;
}

static int compare_chains(const void *first, const void *second)
{
    return ORDER((*(struct chain *const *)second)->time, (*(struct chain *const *)first)->time);
}

/* Goes on in further lines, with the same indentation. */
static void append_chain(const struct chain *chain, struct captions *captions, size_t width,
                         GString *out)
{
    static const char INDENT[] = "      ";
    size_t used = strlen(INDENT);
    g_string_append(out, INDENT);
    for (size_t i = 0; i < LONGEST_CHAIN && chain->functions[i]; i++) {
        g_autofree char *shortest = caption_short(captions, chain->functions[i], 0);
        g_autofree char *name = text_fit(shortest, NAME_WIDTH);
        if (i && used + strlen(LINK) + text_width(name) > width) {
            g_string_append_printf(out, "\n%s", INDENT);
            used = strlen(INDENT);
        }
        g_string_append_printf(out, "%s%s", i ? LINK : "", name);
        used += (i ? strlen(LINK) : 0) + text_width(name);
    }
    g_string_append_c(out, '\n');
}

/* Longest first, and each with its part if there are several. */
static void append_reasons(struct chain chain, GString *out)
{
    for (const char *separator = "";; separator = ", ") {
        enum wait_reason longest = 0;
        for (enum wait_reason reason = 0; reason < WAIT_REASON_COUNT; reason++)
            longest = chain.by_reason[reason] > chain.by_reason[longest] ? reason : longest;
        double percent = 100 * (double)chain.by_reason[longest] / (double)chain.time;
        if (percent < LEAST_PERCENT_OF_CHAIN)
            break;
        g_string_append_printf(out, "%s%s", separator, wait_reason_name(longest));
        if (percent < 100 - LEAST_PERCENT_OF_CHAIN)
            g_string_append_printf(out, " (%.0f%%)", percent);
        chain.by_reason[longest] = 0;
    }
    g_string_append_c(out, '\n');
}

static void sum_chains(struct symbolizer *symbolizer, bool of_idle, struct catalog *chains)
{
    const struct profile *profile = symbolizer->profile;
    const struct tally *tally = profile->measures_wall ? &profile->samples : &profile->waits;
    catalog_init(chains);
    TALLY_EACH(stack, tally) {
        if (!stack->labels->wait || is_of_idle_thread(profile, stack->labels) != of_idle)
            continue;
        struct chain wanted = chain_of(symbolizer, stack);
        struct chain *chain =
            catalog_intern(chains, &wanted, sizeof wanted.functions, sizeof wanted);
        chain->time += tally_amount(tally, stack);
        chain->by_reason[labels_wait_reason(stack->labels)] += tally_amount(tally, stack);
    }
    g_ptr_array_sort(chains->values, compare_chains);
}

static void add_functions(const GPtrArray *chains, GPtrArray *functions)
{
    ARRAY_EACH(const struct chain, chain, chains) {
        for (size_t i = 0; i < LONGEST_CHAIN && chain->functions[i]; i++)
            g_ptr_array_add(functions, (void *)chain->functions[i]);
    }
}

static uint64_t waits_of_idle_threads(const struct profile *profile)
{
    const struct tally *tally = profile->measures_wall ? &profile->samples : &profile->waits;
    uint64_t sum = 0;
    TALLY_EACH(stack, tally) {
        if (stack->labels->wait && is_of_idle_thread(profile, stack->labels))
            sum += tally_amount(tally, stack);
    }
    return sum;
}

static void append_list(const struct profile *profile, const GPtrArray *chains, bool of_idle,
                        struct captions *captions, size_t width, GString *out)
{
    uint64_t whole = profile->samples.total + profile->waits.total;
    /* Among thousands of idle threads, all that the others do is a trifle. */
    uint64_t least = (of_idle ? whole : whole - waits_of_idle_threads(profile)) / 1000;
    for (guint i = 0; i < MIN(chains->len, of_idle ? SHOWN_OF_IDLE : SHOWN); i++) {
        const struct chain *chain = chains->pdata[i];
        if (chain->time < least)
            break;
        if (i == 0)
            g_string_append_printf(out, "\nLongest waits%s (callee < caller):\n",
                                   of_idle ? " of threads that hardly ran"
                                           : ", summed over threads");
        g_autofree char *time = format_amount(profile, (double)chain->time);
        g_autofree char *share = format_percent(chain->time, whole);
        g_string_append_printf(out, "  %s s, %s%%: ", time, share);
        append_reasons(*chain, out);
        append_chain(chain, captions, width ? width : USUAL_WIDTH, out);
    }
}

void append_longest_waits(struct symbolizer *symbolizer, size_t width, GString *out)
{
    if (!symbolizer->profile->measures_wall)
        profile_find_idle_threads(symbolizer->profile);
    struct catalog working, idle;
    sum_chains(symbolizer, false, &working);
    sum_chains(symbolizer, true, &idle);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    add_functions(working.values, functions);
    add_functions(idle.values, functions);
    struct captions *captions = captions_new(functions);
    append_list(symbolizer->profile, working.values, false, captions, width, out);
    append_list(symbolizer->profile, idle.values, true, captions, width, out);
    catalog_clear(&working);
    catalog_clear(&idle);
}
