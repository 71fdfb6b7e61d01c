#include "commands/record_steps.h"

#include <stdio.h>
#include <unistd.h>

#include "commands/chosen_name.h"
#include "commands/counting.h"
#include "commands/drop_box.h"
#include "commands/input.h"
#include "commands/preload.h"
#include "reports/longest_waits.h"
#include "reports/report.h"
#include "reports/table.h"
#include "support/messages.h"
#include "support/output.h"
#include "watch/code_copies.h"
#include "writers/writers.h"

struct child record_start_program(const struct record_request *request,
                                  const struct setting_values *run)
{
    const char *program = request->program[0];
    bool lacks_directory = !strchr(program, '/') && g_file_test(program, G_FILE_TEST_EXISTS);
    g_auto(GStrv) environment =
        counting_environment(request->counting, preload_environment(run, drop_box_path()));
    struct child child =
        child_start(request->program, environment, !request->no_wait,
                    lacks_directory ? "; write ./ before a program in this directory" : "");
    counting_start(request->counting);
    code_copies_watch(getpid());
    return child;
}

struct symbolizer *record_save(const struct record_request *request, struct profile *profile,
                               GError **error)
{
    struct symbolizer *symbolizer = symbolizer_new(profile, NULL);
    modules_use_copies(symbolizer->modules, drop_box_path());
    code_copies_resolve(symbolizer);
    correct_profile(symbolizer, &(struct input_options){0});
    symbolizer_store_names(symbolizer);
    g_autoptr(GString) contents = write_pprof(profile);
    if (request->may_share_output)
        write_under_chosen_name(request->output, request->rank, profile, contents, error);
    else
        output_write(request->output, contents, error);
    return *error ? NULL : symbolizer;
}

void record_tell_result(const struct record_request *request, struct symbolizer *symbolizer)
{
    if (request->quiet)
        return;
    g_autoptr(GString) lines = report_hottest_lines(symbolizer, terminal_width(STDERR_FILENO));
    append_longest_waits(symbolizer, terminal_width(STDERR_FILENO), lines);
    note("wrote %s; 'gmon2 report' and 'gmon2 flame' show more", request->output);
    fputs(lines->str, stderr);
}
