#include "commands/commands.h"

#include "commands/input.h"
#include "commands/options.h"
#include "commands/ranks.h"
#include "reports/report.h"
#include "support/messages.h"
#include "support/output.h"

struct request {
    struct input_options input;
    char *by, *sort, *limit, *callers, *callees;
    gboolean with_inlined, full_names, json;
};

static char **parse(char **words, struct request *request)
{
    const struct option_row options[] = {
        OPTION_TEXT("by", 'b', &request->by, "WHAT",
                    "function (default), line, module, thread, region or process"),
        OPTION_TEXT("callers", 0, &request->callers, "F", "Split function F among its callers"),
        OPTION_TEXT("callees", 0, &request->callees, "F", "Show what function F calls"),
        OPTION_TEXT("sort", 's', &request->sort, "KEY", "self (default), total or calls"),
        OPTION_LIMIT(&request->limit),
        OPTION_FLAG("inline", 'i', &request->with_inlined, "Give inlined functions their own rows"),
        OPTION_FLAG("full-names", 0, &request->full_names, "Shorten no name or path"),
        OPTION_FLAG("json", 0, &request->json, "Print JSON"),
        {0},
    };
    return parse_options(
        words, &(struct usage){
                   .operands = "[FILE...]",
                   .summary = "Shows self time, inclusive time and exact calls.",
                   .details = INPUT_DETAILS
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
    else if (by != BY_MODULE && by != BY_PROCESS)
        modules_require(symbolizer->modules,
                        by == BY_LINE || with_inlined ? DETAIL_ADDRESSES : DETAIL_FUNCTIONS);
}

/* Of a process whose stacks were summed with others', only its whole time and calls are known. */
static void require_separate_processes(const struct profile *profile)
{
    CATALOG_EACH(const struct process, process, &profile->processes) {
        if (process->summed_time || process->summed_calls)
            fatal("--by process takes no --thread or --region for more than 32 processes, whose "
                  "stacks are summed; give the files of fewer");
    }
}

static void note_if_without_lines(const GPtrArray *rows)
{
    ARRAY_EACH(const struct row, row, rows) {
        if (row->key.text)
            return;
    }
    if (rows->len)
        note("there is no line information; compile with -g, or install the debug file");
}

int command_report(char **words)
{
    struct request request = {0};
    char **files = parse(words, &request);
    enum grouping by = parse_option_choice("--by", request.by, GROUPING_NAMES);
    enum sorting sorting = parse_option_choice("--sort", request.sort, SORTING_NAMES);
    size_t limit = parse_limit(request.limit, !request.json);
    char *centre = request.callers ? request.callers : request.callees;
    if (centre && (by != BY_FUNCTION || (request.callers && request.callees)))
        fatal_usage("--callers, --callees and --by do not go together");

    files = files_or_default(files, &request.input);
    struct input input = load_input(files, &request.input);
    const struct profile *profile = input.symbolizer->profile;
    if (by == BY_PROCESS && (request.input.thread || request.input.region))
        require_separate_processes(profile);
    require_what_is_asked(input.symbolizer, by, request.with_inlined);
    struct report report = {
        .symbolizer = input.symbolizer,
        .by = by,
        .row_heading = GROUPING_NAMES[by],
        .limit = limit,
        .full_names = request.full_names,
        .unselected = input.unselected,
        .ranks = count_ranks(&profile->processes),
        .spread_is_of_total = sorting == SORT_TOTAL && profile->kind == PROFILE_FULL,
    };
    if (centre) {
        report.rows =
            break_down_neighbours(input.symbolizer, g_strstrip(centre),
                                  request.callers ? CALLER : CALLEE, request.with_inlined);
        report.row_heading = request.callers ? "caller" : "callee";
        report.calls_only = profile->kind == PROFILE_GMON;
    } else {
        struct breakdown_options options = {by, .with_inlined = request.with_inlined};
        report.rows = break_down(input.symbolizer, options);
        if (report.ranks > 1 && by != BY_THREAD && by != BY_PROCESS && profile->samples.total)
            report.spreads = spread_over_ranks(input.symbolizer, options, files, &request.input);
    }
    if (by == BY_LINE)
        note_if_without_lines(report.rows);
    sort_rows(report.rows, centre && !request.sort ? SORT_TOTAL : sorting);
    output_deliver("-", request.json ? report_as_json(&report) : report_as_text(&report));
    return 0;
}
