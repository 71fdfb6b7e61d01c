/* Valgrind's format, for callgrind_annotate and KCachegrind. */
#include "exports/exports.h"

#include <inttypes.h>

#include "support/intern.h"
#include "support/text.h"
#include "symbols/names.h"
#include "symbols/uncounted.h"

/* The self cost of a line, or with a callee, the inclusive cost of its calls of that function. */
struct cost {
    struct {
        const struct function *function, *callee;
        size_t line;
    } key;
    uint64_t amount, calls;
};

struct described_function {
    const struct function *function;
    struct frame beginning;
    const char *name;
    const void *last_stack;
};

struct exporter {
    struct symbolizer *symbolizer;
    struct catalog costs, functions, numbered_names;
    GString *out;
};

static struct described_function *describe(struct exporter *exporter,
                                           const struct function *function)
{
    struct described_function *described =
        catalog_intern(&exporter->functions, &function, sizeof(void *), sizeof *described);
    if (!described->name) {
        g_autofree char *name = function_name(function);
        described->name = intern(name);
        described->beginning = function_beginning(function);
    }
    return described;
}

/* Readers know a function by its file, so inlined code is charged to the line that it came in at.
 */
static struct cost *cost_at(struct exporter *exporter, const struct location *location,
                            const struct function *callee)
{
    const GArray *frames = symbolize_frames(exporter->symbolizer, location);
    const struct frame *frame = &g_array_index(frames, struct frame, frames->len - 1);
    const struct frame *beginning = &describe(exporter, frame->function)->beginning;
    size_t line = frame->file == beginning->file ? frame->line : beginning->line;
    struct cost wanted = {.key = {frame->function, callee, line}};
    return catalog_intern(&exporter->costs, &wanted, sizeof wanted.key, sizeof wanted);
}

/* Readers sum the calls into a function, so under recursion only the outermost one counts. */
static void add_sample(struct exporter *exporter, const struct stack *stack, uint64_t amount)
{
    cost_at(exporter, stack->frames[0], NULL)->amount += amount;
    for (size_t i = stack->depth - 1; i > 0; i--) {
        const struct function *callee =
            symbolize_function(exporter->symbolizer, stack->frames[i - 1]);
        struct described_function *described = describe(exporter, callee);
        if (described->last_stack != stack)
            cost_at(exporter, stack->frames[i], callee)->amount += amount;
        described->last_stack = stack;
    }
}

/* A name is spelt out once. Modules, files and functions are numbered apart. */
static void put_name(struct exporter *exporter, const char *field, char kind, const char *name)
{
    struct {
        const char *name;
        size_t kind;
    } key = {name, kind};
    guint known = exporter->numbered_names.values->len;
    guint index =
        catalog_index(catalog_intern(&exporter->numbered_names, &key, sizeof key, sizeof key));
    g_string_append_printf(exporter->out, "%s=(%u)", field, index + 1);
    if (index == known) {
        g_autofree char *printable = text_printable(name && *name ? name : "???");
        g_string_append_printf(exporter->out, " %s", printable);
    }
    g_string_append_c(exporter->out, '\n');
}

static void put_function(struct exporter *exporter, const struct function *function, bool called)
{
    const struct described_function *described = describe(exporter, function);
    put_name(exporter, called ? "cob" : "ob", 'o', function->module);
    put_name(exporter, called ? "cfi" : "fl", 'l', described->beginning.file);
    put_name(exporter, called ? "cfn" : "fn", 'n', described->name);
}

static void put_cost(struct exporter *exporter, const struct cost *cost)
{
    put_function(exporter, cost->key.function, false);
    if (cost->key.callee) {
        put_function(exporter, cost->key.callee, true);
        /* After "calls=0", readers take the cost for the caller's own. */
        g_string_append_printf(exporter->out, "calls=%" PRIu64 " %u\n", MAX(cost->calls, 1),
                               describe(exporter, cost->key.callee)->beginning.line);
    }
    g_string_append_printf(exporter->out, "%zu %" PRIu64 "\n\n", cost->key.line, cost->amount);
}

GString *export_callgrind(struct symbolizer *symbolizer,
                          G_GNUC_UNUSED const struct export_options *options)
{
    const struct profile *profile = symbolizer->profile;
    warn_of_unknown_calls(symbolizer, NULL);
    struct exporter exporter = {symbolizer, .out = g_string_new(NULL)};
    catalog_init(&exporter.costs);
    catalog_init(&exporter.functions);
    catalog_init(&exporter.numbered_names);
    TALLY_EACH(stack, &profile->samples) {
        add_sample(&exporter, stack, tally_amount(&profile->samples, stack));
    }
    TALLY_EACH(call, &profile->calls) {
        const struct location *entry = symbolize_call_end(symbolizer, call, CALLEE);
        /* callgrind_annotate shows no function that lacks a cost of its own. */
        const struct function *callee = cost_at(&exporter, entry, NULL)->key.function;
        cost_at(&exporter, symbolize_call_end(symbolizer, call, CALLER), callee)->calls +=
            tally_amount(&profile->calls, call);
    }

    g_autofree char *event = g_strdup(profile->event ? profile->event : "ns");
    g_strcanon(event, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_autofree char *program =
        text_printable(modules_name(symbolizer->modules, modules_program(symbolizer->modules)));
    g_string_printf(exporter.out,
                    "# callgrind format\nversion: 1\ncreator: gmon2\ncmd: %s\npositions: line\n"
                    "events: %s\nsummary: %" PRIu64 "\n\n",
                    program, event, profile->samples.total);
    CATALOG_EACH(const struct cost, cost, &exporter.costs) {
        put_cost(&exporter, cost);
    }
    catalog_clear(&exporter.costs);
    catalog_clear(&exporter.functions);
    catalog_clear(&exporter.numbered_names);
    return exporter.out;
}
