#include "commands/commands.h"

#include "commands/input.h"
#include "commands/options.h"
#include "exports/flame/page.h"
#include "support/messages.h"
#include "support/output.h"

#define DEFAULT_PAGE "gmon2.html"

struct request {
    struct input_options input;
    char *output, *old_file, **old_programs, **source_directories;
    gboolean with_inlined, without_inlined, without_source;
};

static char **parse(char **words, struct request *request)
{
    const struct option_row options[] = {
        OPTION_TEXT("output", 'o', &request->output, "OUT.html",
                    "Where the page goes (default: " DEFAULT_PAGE "); - for stdout"),
        OPTION_TEXT("diff", 0, &request->old_file, "OLD", "Compare with this earlier profile"),
        OPTION_LIST("old-exe", 0, &request->old_programs, "PROG", "As --exe, for OLD alone"),
        OPTION_FLAG("inline", 'i', &request->with_inlined, "Open with inlined functions shown"),
        OPTION_FLAG("no-inline", 0, &request->without_inlined,
                    "Leave inlined functions out of the page"),
        OPTION_SOURCE_DIR(&request->source_directories),
        OPTION_FLAG("no-source", 0, &request->without_source, "Leave source code out of the page"),
        {0},
    };
    char **files = parse_options(
        words, &(struct usage){
                   .operands = "[FILE...]",
                   .summary = "Writes one web page with flame graphs, callers and source.",
                   .details = INPUT_DETAILS,
                   .options = options,
                   .input = &request->input,
               });
    if (request->with_inlined && request->without_inlined)
        fatal_usage("--inline and --no-inline do not go together");
    if (request->old_programs && !request->old_file)
        fatal_usage("--old-exe needs --diff OLD");
    return files;
}

static char *describe_files(char **files)
{
    guint others = g_strv_length(files) - 1;
    return others ? g_strdup_printf("%s and %u more", *files, others) : g_strdup(*files);
}

static struct page_run load_run(char **files, struct input_options options, const char *output)
{
    for (char **file = files; *file; file++)
        output_check_spares(output, *file);
    options.keeps_waits_apart = true;
    struct input input = load_input(files, &options);
    modules_require(input.symbolizer->modules, DETAIL_FUNCTIONS);
    return (struct page_run){input.symbolizer, describe_files(files), input.unselected};
}

static struct page_run load_old_run(const struct request *request, const struct page_run *new,
                                    const char *output)
{
    struct input_options options = request->input;
    if (request->old_programs)
        options.programs = request->old_programs;
    struct page_run old = load_run((char *[]){request->old_file, NULL}, options, output);
    const struct profile *before = old.symbolizer->profile, *after = new->symbolizer->profile;
    require_same_event(before, old.files, after, new->files);
    if (before->kind != after->kind)
        fatal("a gmon file has no stacks to compare with a full profile's; use 'gmon2 diff'");
    return old;
}

int command_flame(char **words)
{
    struct request request = {0};
    char **files = files_or_default(parse(words, &request), &request.input);
    const char *output = request.output ? request.output : DEFAULT_PAGE;
    output_check(output, false);
    struct page_request page = {
        .thread = request.input.thread,
        .region = request.input.region,
        .holds_inlined = !request.without_inlined,
        .opens_inlined = request.with_inlined,
        .opens_elapsed = input_wants_wall(&request.input),
        .opens_without = input_reasons_left_out(&request.input),
    };
    page.run = load_run(files, request.input, output);
    if (request.old_file)
        page.old = load_old_run(&request, &page.run, output);
    if (!request.without_source)
        page.sources = sources_new(page.run.symbolizer->profile, request.source_directories);
    output_deliver(output, flame_page(&page));
    if (!request.output)
        note("wrote %s; open it in a browser", output);
    return 0;
}
