#include "commands/commands.h"

#include "commands/input.h"
#include "commands/options.h"
#include "exports/exports.h"
#include "support/messages.h"
#include "support/output.h"

struct format {
    const char *name, *description;
    GString *(*write)(struct symbolizer *symbolizer, const struct export_options *options);
    enum detail needs;
    bool is_binary;
};

static const struct format FORMATS[] = {
    {"gmon", "gmon.out of the executable, or of the library given with --exe", export_gmon,
     DETAIL_ADDRESSES, true},
    {"callgrind", "for callgrind_annotate and KCachegrind", export_callgrind, DETAIL_FUNCTIONS,
     false},
    {"folded", "a stack and its samples on each line, for flamegraph.pl and speedscope",
     export_folded, DETAIL_FUNCTIONS, false},
    {"lcov", "the lines and functions that ran, from a gmon file's basic blocks, for genhtml",
     export_lcov, DETAIL_ADDRESSES, false},
};

struct request {
    struct input_options input;
    char *output;
    gboolean without_inlined;
};

static void export(const struct format *format, const struct request *request, char **files)
{
    output_check(request->output, format->is_binary);
    files = files_or_default(files, &request->input);
    for (char **file = files; *file; file++)
        output_check_spares(request->output, *file);
    struct input_options input = request->input;
    input.is_for_other_tool = true;
    struct symbolizer *symbolizer = load_input(files, &input).symbolizer;
    modules_require(symbolizer->modules, format->needs);
    struct export_options options = {.with_inlined = !request->without_inlined};
    output_deliver(request->output, format->write(symbolizer, &options));
}

int command_export(char **words)
{
    const char *names[G_N_ELEMENTS(FORMATS) + 1] = {0};
    g_autoptr(GString) details = g_string_new("Formats:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        names[i] = FORMATS[i].name;
        g_string_append_printf(details, "  %-10s %s\n", names[i], FORMATS[i].description);
    }
    g_string_append(details, "\n" INPUT_DETAILS);

    struct request request = {0};
    char *format = NULL;
    const struct option_row options[] = {
        OPTION_TEXT("format", 'f', &format, "FORMAT", "One of the formats below"),
        OPTION_TEXT("output", 'o', &request.output, "OUT", "Where it goes (default: stdout)"),
        OPTION_FLAG("no-inline", 0, &request.without_inlined,
                    "Leave inlined functions out of stacks"),
        {0},
    };
    char **files = parse_options(words, &(struct usage){
                                            .operands = "--format FORMAT [FILE...]",
                                            .summary = "Converts a profile for another tool.",
                                            .details = details->str,
                                            .options = options,
                                            .input = &request.input,
                                        });
    if (!format)
        fatal_usage("export needs --format with one of %s", g_strjoinv(", ", (char **)names));
    request.output = request.output ? request.output : "-";
    export(&FORMATS[parse_option_choice("--format", format, names)], &request, files);
    return 0;
}
