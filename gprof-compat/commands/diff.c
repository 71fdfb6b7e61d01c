#include "commands/commands.h"

#include <inttypes.h>

#include "commands/input.h"
#include "commands/view.h"
#include "comparison/printing.h"
#include "support/messages.h"
#include "support/output.h"

/* Apart from STATUS_FAILED, so that CI can tell a regression from a broken job. */
enum { STATUS_GATE_CLOSED = 3, NAME_WIDTH = 80 };

struct request {
    struct input_options input;
    struct view_options view;
    char *gate, *sort, *limit, **old_programs;
    gboolean per_call;
};

/* A function that is new has no percentage of its own, or every added helper would fail the gate.
 * Its calls count towards the total, which is judged too. */
static bool is_within(const struct comparison *comparison, const struct change *change,
                      double allowed)
{
    if (!change->calls[OLD] || !are_calls_known(change) || change_in_calls(change) <= allowed)
        return true;
    g_autofree char *name = change->identity ? caption_short(comparison->captions,
                                                             change->identity->function, NAME_WIDTH)
                                             : g_strdup("[all]");
    note("%s: calls rose from %" PRIu64 " to %" PRIu64 " (+%.4g%%, above %g%%)", name,
         change->calls[OLD], change->calls[NEW], change_in_calls(change), allowed);
    return false;
}

static struct change sum_of_known_calls(const struct comparison *comparison)
{
    struct change sum = {0};
    for (guint i = 0; i < comparison->pairing.identities->len; i++) {
        const struct change *change = &comparison->by_identity[i];
        for (unsigned side = OLD; side <= NEW && are_calls_known(change); side++)
            sum.calls[side] += change->calls[side];
    }
    return sum;
}

static bool passes_gate(const struct comparison *comparison, double allowed, bool judges_sum)
{
    const uint64_t *calls = comparison->all.calls;
    if (!calls[OLD] || !calls[NEW])
        fatal("--fail-above compares calls, and the %s profile has none; build with -pg, or record "
              "with --calls",
              calls[OLD] ? "new" : "old");
    bool passes = true;
    ARRAY_EACH(const struct change, change, comparison->changes) {
        passes &= is_within(comparison, change, allowed);
    }
    struct change sum = sum_of_known_calls(comparison);
    return (!judges_sum || is_within(comparison, &sum, allowed)) && passes;
}

static struct symbolizer *load_side(char *file, const struct request *request, char **programs)
{
    struct input_options options = request->input;
    if (programs)
        options.programs = programs;
    struct symbolizer *symbolizer = load_input((char *[]){file, NULL}, &options).symbolizer;
    modules_require(symbolizer->modules,
                    request->view.with_inlined ? DETAIL_ADDRESSES : DETAIL_FUNCTIONS);
    return symbolizer;
}

static char **parse(char **words, struct request *request)
{
    const struct option_row options[] = {
        OPTION_TEXT("fail-above", 0, &request->gate, "PCT",
                    "Exit with 3 if a function's calls, or all calls, rose by over PCT%"),
        OPTION_FLAG("per-call", 0, &request->per_call, "Show total time per call too"),
        OPTION_TEXT("sort", 's', &request->sort, "KEY",
                    "cause (default), self, total, calls or per-call"),
        OPTION_LIMIT(&request->limit),
        OPTION_INLINE(&request->view),
        OPTION_MATCH(&request->view),
        OPTIONS_OF_VIEW(&request->view),
        OPTION_LIST("old-exe", 0, &request->old_programs, "PROG", "As --exe, for OLD alone"),
        {0},
    };
    return parse_options(
        words,
        &(struct usage){
            .operands = "OLD NEW",
            .summary = "Shows how time and calls changed, and first the function that caused it.",
            .details = "OLD and NEW are full profiles or, with --exe, gmon files. They may "
                       "come from\ndifferent builds.\n\n" PATTERN_DETAILS,
            .options = options,
            .input = &request->input,
        });
}

int command_diff(char **words)
{
    struct request request = {0};
    char **files = parse(words, &request);
    if (g_strv_length(files) != 2)
        fatal_usage("diff needs two files, OLD and NEW");
    double allowed = request.gate ? parse_percent("--fail-above", request.gate) : 0;
    enum change_order order = parse_option_choice("--sort", request.sort, CHANGE_ORDER_NAMES);
    struct comparison_layout layout = {parse_limit(request.limit, !request.view.json),
                                       request.view.full_names,
                                       request.per_call || order == BY_PER_CALL_CHANGE};
    /* Which calls those options keep depends on what happened to be sampled. */
    if ((request.gate || layout.shows_per_call) && narrows_stacks(&request.view))
        fatal_usage("calls have no stacks, so --fail-above and time per call take no --focus or "
                    "--ignore; choose functions with --match");

    struct symbolizer *symbolizers[2];
    symbolizers[OLD] = load_side(files[OLD], &request, request.old_programs);
    symbolizers[NEW] = load_side(files[NEW], &request, NULL);
    require_same_event(symbolizers[OLD]->profile, files[OLD], symbolizers[NEW]->profile,
                       files[NEW]);
    struct view view = apply_view(&request.view, symbolizers, G_N_ELEMENTS(symbolizers));
    struct comparison *comparison = compare_profiles(symbolizers, request.view.with_inlined);
    if (view.matched)
        keep_changes_of(comparison, view.matched);
    sort_changes(comparison, order);
    output_deliver(
        "-", (request.view.json ? comparison_as_json : comparison_as_text)(comparison, layout));
    return !request.gate || passes_gate(comparison, allowed, !view.matched) ? 0
                                                                            : STATUS_GATE_CLOSED;
}
