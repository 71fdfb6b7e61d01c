#include "commands/commands.h"

#include "commands/input.h"
#include "commands/ranks.h"
#include "commands/view.h"
#include "reports/choice.h"
#include "reports/report.h"
#include "support/messages.h"
#include "support/output.h"

struct request {
    struct input_options input;
    struct view_options view;
    char *by, *sort, *limit, *callers, *callees, *least_percent;
    gboolean top_down, bottom_up, per_call;
};

static char **parse(char **words, struct request *request)
{
    const struct option_row options[] = {
        OPTION_TEXT("by", 'b', &request->by, "WHAT",
                    "function (default), line, file, module, thread, region, process or wait"),
        OPTION_TEXT("callers", 0, &request->callers, "F", "Split function F among its callers"),
        OPTION_TEXT("callees", 0, &request->callees, "F", "Show what function F calls"),
        OPTION_FLAG("tree", 0, &request->top_down, "Show the call tree, from main down"),
        OPTION_FLAG("bottom-up", 0, &request->bottom_up, "Show it from where time is spent, up"),
        OPTION_TEXT("min-percent", 0, &request->least_percent, "PCT",
                    "Cut a tree's branches under PCT% (default: 1)"),
        OPTION_FLAG("per-call", 0, &request->per_call, "Show time per call too"),
        OPTION_TEXT("sort", 's', &request->sort, "KEY", "self (default), total, calls or per-call"),
        OPTION_LIMIT(&request->limit),
        OPTION_INLINE(&request->view),
        OPTION_MATCH(&request->view),
        OPTIONS_OF_VIEW(&request->view),
        {0},
    };
    return parse_options(
        words, &(struct usage){
                   .operands = "[FILE...]",
                   .summary = "Shows self time, inclusive time and exact calls.",
                   .details = INPUT_DETAILS
                   "\n\n" PATTERN_DETAILS
                   "\n\nOver the ranks of a parallel job, a row also has one rank's least, mean "
                   "and most\ntime: self time, or total time with --sort total.",
                   .options = options,
                   .input = &request->input,
               });
}

static void require_what_is_asked(struct symbolizer *symbolizer, enum grouping by,
                                  bool with_inlined)
{
    if (by == BY_THREAD || by == BY_REGION)
        require_full_profile(symbolizer->profile, "threads or regions");
    else if (by != BY_MODULE && by != BY_PROCESS && by != BY_WAIT)
        modules_require(symbolizer->modules, by == BY_LINE || by == BY_FILE || with_inlined
                                                 ? DETAIL_ADDRESSES
                                                 : DETAIL_FUNCTIONS);
}

/* Of a process whose stacks were summed with others', only its whole time and calls are known. */
static void require_separate_processes(const struct profile *profile)
{
    if (has_summed_processes(&profile->processes))
        fatal("--by process takes no thread, region or reason for more than 32 processes, whose "
              "stacks are summed; give the files of fewer");
}

static void note_if_without_lines(const GPtrArray *rows)
{
    ARRAY_EACH(const struct row, row, rows) {
        if (row->key.text && *row->key.text != '[')
            return;
    }
    if (rows->len)
        note("there is no line information; compile with -g, or install the debug file");
}

static const char *centre_of(const struct request *request)
{
    return request->callers ? request->callers : request->callees;
}

static void refuse_contradictions(const struct request *request, const struct report *report)
{
    bool is_tree = report->shape != FLAT, is_by_function = report->by == BY_FUNCTION;
    if (!!request->callers + !!request->callees + !is_by_function > 1)
        fatal_usage("--callers, --callees and --by do not go together");
    if (is_tree && (centre_of(request) || request->view.match))
        fatal_usage("to begin a tree at a function, give it to --focus");
    if (is_tree && (!is_by_function || request->sort))
        fatal_usage("a tree is of functions, by total time; it takes no --by or --sort");
    if (!is_tree && request->least_percent)
        fatal_usage("--min-percent is for --tree and --bottom-up");
    if (request->view.match && !is_by_function && report->by != BY_LINE)
        fatal_usage("--match is for rows of functions or lines; --focus works with any");
    if (report->shows_per_call && (is_tree || !is_by_function || narrows_stacks(&request->view)))
        fatal_usage("time per call needs all of a function's stacks, so it takes no --by, tree, "
                    "--focus or --ignore");
}

static void make_tree(struct report *report, const struct request *request, struct view view)
{
    require_full_profile(report->symbolizer->profile, "stacks");
    report->rows = grow_tree(report->symbolizer,
                             (struct tree_options){report->shape, request->view.with_inlined,
                                                   report->least_percent, view.focus});
}

static void make_neighbours(struct report *report, const struct request *request)
{
    bool with_inlined = request->view.with_inlined;
    g_autoptr(GPtrArray) functions = functions_of_profile(report->symbolizer, with_inlined);
    g_autoptr(GHashTable) centre = choose_functions(functions, centre_of(request), BY_NAME);
    report->rows = break_down_neighbours(report->symbolizer, centre,
                                         request->callers ? CALLER : CALLEE, with_inlined);
    report->row_heading = request->callers ? "caller" : "callee";
    report->calls_only = report->symbolizer->profile->kind == PROFILE_GMON;
}

static void make_table(struct report *report, const struct request *request, char *const *files)
{
    const struct profile *profile = report->symbolizer->profile;
    enum grouping by = report->by;
    struct breakdown_options options = {by, .with_inlined = request->view.with_inlined};
    report->rows = break_down(report->symbolizer, options);
    bool is_narrowed = narrows_stacks(&request->view);
    if (by == BY_FUNCTION && !is_narrowed && !request->input.thread && !request->input.region)
        add_uncounted_rows(report->symbolizer, report->rows);
    if (by == BY_LINE || by == BY_FILE)
        note_if_without_lines(report->rows);
    if (report->ranks <= 1 || by == BY_THREAD || by == BY_PROCESS || !profile->samples.total)
        return;
    if (is_narrowed && profile->sums_processes)
        note("with --focus or --ignore, the rows are not split over more than 32 ranks");
    else
        report->spreads = spread_over_ranks(report->symbolizer, options, files, &request->input);
}

static void keep_matching_rows(struct report *report, GHashTable *matched)
{
    GPtrArray *kept = g_ptr_array_new();
    ARRAY_EACH(struct row, row, report->rows) {
        if (g_hash_table_contains(matched, row->key.function))
            g_ptr_array_add(kept, row);
        else
            report->unmatched += row->self;
    }
    report->rows = kept;
}

static struct view load(struct report *report, struct request *request, char **files)
{
    bool is_narrowed = narrows_stacks(&request->view);
    request->input.ignores_callers =
        report->by == BY_FUNCTION && report->shape == FLAT && !centre_of(request) && !is_narrowed;
    request->input.ignores_stacks =
        !is_narrowed &&
        (report->by == BY_THREAD || report->by == BY_REGION || report->by == BY_PROCESS);
    struct input input = load_input(files, &request->input);
    const struct profile *profile = input.symbolizer->profile;
    if (report->by == BY_PROCESS &&
        (request->input.thread || request->input.region || request->input.only_waits ||
         request->input.without_waits || is_narrowed))
        require_separate_processes(profile);
    require_what_is_asked(input.symbolizer, report->by, request->view.with_inlined);
    if (report->shows_per_call && !profile->calls.total)
        fatal("the profile has no calls; build with -pg, or record with --calls");
    uint64_t selected = profile->samples.total;
    request->view.with_inlined |= report->by == BY_LINE;
    struct view view = apply_view(&request->view, &input.symbolizer, 1);
    report->symbolizer = input.symbolizer;
    report->unselected = input.unselected;
    report->unfocused = selected - profile->samples.total;
    report->ranks = count_ranks(&profile->processes);
    return view;
}

int command_report(char **words)
{
    struct request request = {0};
    char **files = parse(words, &request);
    enum grouping by = parse_option_choice("--by", request.by, GROUPING_NAMES);
    enum sorting sorting = parse_option_choice("--sort", request.sort, SORTING_NAMES);
    enum shape shape = request.bottom_up ? BOTTOM_UP : request.top_down ? TOP_DOWN : FLAT;
    struct report report = {
        .by = by,
        .shape = shape,
        .least_percent =
            request.least_percent ? parse_percent("--min-percent", request.least_percent) : 1,
        .row_heading = GROUPING_NAMES[by],
        .limit = parse_limit(request.limit, !request.view.json && shape == FLAT),
        .full_names = request.view.full_names,
        .shows_per_call = request.per_call || sorting == SORT_PER_CALL,
    };
    refuse_contradictions(&request, &report);

    request.input.wall |= by == BY_WAIT;
    /* The table of all functions begins with those of libc that every wait ends in. */
    bool is_of_all_functions = by == BY_FUNCTION && shape == FLAT && !request.callers &&
                               !request.callees && !request.view.match;
    report.lists_waits = by == BY_WAIT || (input_wants_wall(&request.input) && is_of_all_functions);
    files = files_or_default(files, &request.input);
    struct view view = load(&report, &request, files);
    report.spread_is_of_total =
        sorting == SORT_TOTAL && report.symbolizer->profile->kind == PROFILE_FULL;
    if (shape != FLAT)
        make_tree(&report, &request, view);
    else if (centre_of(&request))
        make_neighbours(&report, &request);
    else
        make_table(&report, &request, files);
    report.captions = captions_of_rows(report.rows);
    if (view.matched)
        keep_matching_rows(&report, view.matched);
    if (shape == FLAT)
        sort_rows(report.rows, centre_of(&request) && !request.sort ? SORT_TOTAL : sorting);
    output_deliver("-", request.view.json ? report_as_json(&report) : report_as_text(&report));
    return 0;
}
