#include "commands/commands.h"

#include <inttypes.h>
#include <math.h>

#include "commands/input.h"
#include "commands/view.h"
#include "reports/comparison.h"
#include "support/messages.h"
#include "support/output.h"
#include "symbols/names.h"

/* Apart from STATUS_FAILED, so that CI can tell a regression from a broken job. */
enum { STATUS_GATE_CLOSED = 3, NAME_WIDTH = 80 };

static uint64_t calls_of_all(const struct comparison *comparison, unsigned side)
{
    return comparison->profiles[side]->calls.total;
}

/* A function that is new has no percentage of its own, or every added helper would fail the gate.
 * Its calls count towards the total, which is judged too. */
static bool passes_gate(const struct comparison *comparison, double allowed)
{
    if (!calls_of_all(comparison, OLD) || !calls_of_all(comparison, NEW))
        fatal("--fail-above compares calls, and the %s profile has none; build with -pg",
              calls_of_all(comparison, OLD) ? "new" : "old");
    struct change all = {.function = function_without_code("", "[all]"),
                         .calls = {calls_of_all(comparison, OLD), calls_of_all(comparison, NEW)}};
    g_autoptr(GPtrArray) judged = g_ptr_array_copy(comparison->changes, NULL, NULL);
    g_ptr_array_add(judged, &all);
    bool passes = true;
    ARRAY_EACH(const struct change, change, judged) {
        if (!change->calls[OLD] || change_in_calls(change) <= allowed)
            continue;
        g_autofree char *name = function_short_name(change->function, NAME_WIDTH);
        note("%s: calls rose from %" PRIu64 " to %" PRIu64 " (+%.4g%%, above %g%%)", name,
             change->calls[OLD], change->calls[NEW], change_in_calls(change), allowed);
        passes = false;
    }
    return passes;
}

static struct symbolizer *load_side(char *file, struct input_options options, char **programs)
{
    if (programs)
        options.programs = programs;
    struct symbolizer *symbolizer = load_input((char *[]){file, NULL}, &options).symbolizer;
    modules_require(symbolizer->modules, DETAIL_FUNCTIONS);
    return symbolizer;
}

int command_diff(char **words)
{
    struct input_options input = {0};
    char *gate = NULL, *limit = NULL, **old_programs = NULL;
    gboolean json = FALSE;
    const struct option_row options[] = {
        OPTION_TEXT("fail-above", 0, &gate, "PCT",
                    "Exit with 3 if a function's calls, or all calls, rose by over PCT%"),
        OPTION_LIMIT(&limit),
        OPTION_FLAG("json", 0, &json, "Print JSON"),
        OPTION_LIST("old-exe", 0, &old_programs, "PROG", "As --exe, for OLD alone"),
        {0},
    };
    char **files = parse_options(
        words, &(struct usage){
                   .operands = "OLD NEW",
                   .summary = "Shows how self time and calls changed, by function.",
                   .details = "OLD and NEW are full profiles or, with --exe, gmon files. They may "
                              "come from\ndifferent builds.",
                   .options = options,
                   .input = &input,
               });
    if (g_strv_length(files) != 2)
        fatal_usage("diff needs two files, OLD and NEW");
    double allowed = gate ? parse_percent("--fail-above", gate) : 0;
    size_t rows = parse_limit(limit, !json);

    struct symbolizer *old = load_side(files[OLD], input, old_programs);
    struct symbolizer *new = load_side(files[NEW], input, NULL);
    if (old->profile->event != new->profile->event)
        fatal("%s and %s measure different events; record both with the same GMON2_EVENT",
              files[OLD], files[NEW]);
    struct comparison comparison = compare_profiles(old, new);
    output_deliver("-", (json ? comparison_as_json : comparison_as_text)(&comparison, rows));
    return !gate || passes_gate(&comparison, allowed) ? 0 : STATUS_GATE_CLOSED;
}
