#include "commands/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands/chosen_name.h"
#include "commands/counting.h"
#include "commands/drop_box.h"
#include "commands/input.h"
#include "commands/missing.h"
#include "commands/options.h"
#include "commands/preload.h"
#include "commands/ranks.h"
#include "readers/readers.h"
#include "reports/longest_waits.h"
#include "reports/report.h"
#include "reports/table.h"
#include "support/child.h"
#include "support/messages.h"
#include "support/output.h"
#include "support/scratch.h"
#include "watch/watcher.h"
#include "window/running.h"
#include "window/started.h"
#include "writers/writers.h"

struct request {
    char *output, **program, *calls;
    struct counting *counting;
    gboolean quiet, no_wait, wall;
    pid_t running; /* in place of a program */
    struct window_plan plan;
    bool awaits_start;
    bool may_share_output; /* with other ranks */
    unsigned rank;
};

static pid_t parse_pid(const char *value)
{
    guint64 pid = 0;
    g_autofree char *trimmed = value ? g_strstrip(g_strdup(value)) : NULL;
    if (value && !g_ascii_string_to_unsigned(trimmed, 10, 1, G_MAXINT32, &pid, NULL))
        fatal_usage("--pid takes the ID of one process, whose descendants come with it, not '%s'",
                    value);
    return (pid_t)pid;
}

static struct request parse(char **words)
{
    struct request request = {0};
    g_autofree char *pid = NULL, *duration = NULL, *delay = NULL;
    const struct option_row options[] = {
        OPTION_TEXT("output", 'o', &request.output, "FILE",
                    "Where the profile goes (default: " DEFAULT_FULL_PROFILE ")"),
        OPTION_CALLS(&request.calls),
        OPTION_FLAG("quiet", 'q', &request.quiet, "Do not print the hottest lines"),
        OPTION_FLAG("no-wait", 0, &request.no_wait, "Do not wait for children that outlive PROG"),
        OPTION_FLAG("wall", 'w', &request.wall, "Also record where threads wait, and why"),
        OPTION_TEXT("pid", 'p', &pid, "PID", "Record a running process and its descendants"),
        OPTION_TEXT("duration", 'd', &duration, "SECONDS",
                    "Record for this long; Ctrl-C ends it sooner"),
        OPTION_TEXT("delay", 0, &delay, "SECONDS", "Begin to record after this long"),
        {0},
    };
    request.program = parse_options(
        words,
        &(struct usage){
            .operands = "[--] PROG [ARG...] | --pid PID",
            .summary = "Runs a program and its children, and writes one full profile of them.",
            .details = "Any dynamically linked program gives time and stacks. With --calls, or "
                       "built\nwith -pg, it also gives exact calls. Settings such as GMON2_RATE "
                       "apply as usual.\nThe exit status is the program's, which runs on after "
                       "--duration.\n\n"
                       "With --pid, the process must have the runtime, linked or preloaded. It "
                       "keeps its\nsettings and its own profile.\n\n"
                       "Under mpirun or srun, rank N above 0 adds .N to the default, and to a FILE "
                       "that\nanother rank writes too. A %r in FILE becomes the rank.",
            .options = options,
            .runs_a_program = true,
        });
    request.running = parse_pid(pid);
    request.plan = (struct window_plan){parse_option_seconds("--delay", delay, true),
                                        parse_option_seconds("--duration", duration, false)};
    if (!*request.program && !request.running)
        fatal_usage("record needs a program to run, or --pid");
    if (*request.program && request.running)
        fatal_usage("give a program to run or --pid, not both; --duration sets the time");
    if (g_strcmp0(request.output, "-") == 0)
        fatal_usage("stdout is the program's; give -o a file");
    return request;
}

/* What is known of a run, besides what its processes wrote. */
struct outcome {
    int status; /* as from wait */
    double cpu_seconds;
    struct watcher *watcher; /* NULL without --wall */
};

static struct child start_program(const struct request *request, const struct setting_values *run)
{
    const char *program = request->program[0];
    bool lacks_directory = !strchr(program, '/') && g_file_test(program, G_FILE_TEST_EXISTS);
    g_auto(GStrv) environment =
        counting_environment(request->counting, preload_environment(run, drop_box_path()));
    struct child child =
        child_start(request->program, environment, !request->no_wait,
                    lacks_directory ? "; write ./ before a program in this directory" : "");
    counting_start(request->counting);
    return child;
}

static struct outcome run_program(const struct request *request, const struct setting_values *run)
{
    struct outcome outcome = {0};
    double cpu_before = cpu_seconds_of_children();
    struct child child = start_program(request, run);
    if (request->wall)
        outcome.watcher = watcher_start(getpid());
    outcome.status = child_finish(&child);
    if (outcome.watcher)
        watcher_stop(outcome.watcher);
    counting_stop(request->counting);
    outcome.cpu_seconds = cpu_seconds_of_children() - cpu_before;
    return outcome;
}

/* Returns NULL if it cannot be written. */
static struct symbolizer *save(const struct request *request, struct profile *profile,
                               GError **error)
{
    struct symbolizer *symbolizer = symbolizer_new(profile, NULL);
    modules_use_copies(symbolizer->modules, drop_box_path());
    correct_profile(symbolizer, &(struct input_options){0});
    symbolizer_store_names(symbolizer);
    g_autoptr(GString) contents = write_pprof(profile);
    if (request->may_share_output)
        write_under_chosen_name(request->output, request->rank, profile, contents, error);
    else
        output_write(request->output, contents, error);
    return *error ? NULL : symbolizer;
}

static void tell_result(const struct request *request, struct symbolizer *symbolizer)
{
    if (request->quiet)
        return;
    g_autoptr(GString) lines = report_hottest_lines(symbolizer, terminal_width(STDERR_FILENO));
    append_longest_waits(symbolizer, terminal_width(STDERR_FILENO), lines);
    note("wrote %s; 'gmon2 report' and 'gmon2 flame' show more", request->output);
    fputs(lines->str, stderr);
}

static bool collect(const struct request *request, const struct outcome *outcome)
{
    g_autoptr(GPtrArray) paths = drop_box_collect();
    if (paths->len == 0) {
        explain_absence(request->program[0], outcome->status, request->awaits_start);
        return false;
    }
    struct profile *profile = profile_new();
    /* One machine has just held the stacks of all these ranks, so they fit. */
    profile->keeps_ranks = true;
    GError *error = NULL;
    struct symbolizer *symbolizer = NULL;
    if (read_profile_files(profile, (char **)paths->pdata, paths->len, &error)) {
        account_for_missing(profile, paths->len, outcome->cpu_seconds, outcome->status);
        if (outcome->watcher)
            watcher_add_to(outcome->watcher, profile);
        counting_add_to(request->counting, profile, request->quiet);
        symbolizer = save(request, profile, &error);
    }
    if (error) {
        note("%s; the processes' own profiles are kept in %s", error->message, drop_box_path());
        scratch_keep();
        return false;
    }
    scratch_remove();
    tell_result(request, symbolizer);
    return true;
}

static bool collect_window(const struct request *request, const struct window *window,
                           const GPtrArray *paths)
{
    struct profile *profile = profile_new();
    profile->keeps_ranks = true;
    GError *error = NULL;
    struct symbolizer *symbolizer = NULL;
    if (read_profile_files(profile, (char **)paths->pdata, paths->len, &error)) {
        profile->started_ns = window->opened_by_calendar * 1000;
        profile->duration_ns = (window->closed - window->opened) * 1000;
        symbolizer = save(request, profile, &error);
    }
    if (error) {
        note("%s; the processes' own profiles are kept in %s", error->message, scratch_path(""));
        scratch_keep();
        return false;
    }
    tell_result(request, symbolizer);
    return true;
}

static int record_running(const struct request *request)
{
    struct target head = require_recordable(request->running);
    struct window *window = window_of_running(&head, request->plan, request->quiet);
    g_autoptr(GPtrArray) paths = window_collect(window);
    if (!paths->len)
        note("no profile: no process recorded the window");
    return paths->len && collect_window(request, window, paths) ? 0 : STATUS_OWN_FAILURE;
}

static int record_window_of_program(const struct request *request, struct setting_values run)
{
    if (run.sampler == SAMPLER_OFF)
        fatal_usage(
            "with GMON2_SAMPLER=off, a program cannot tell when --delay or --duration is up");
    /* For the same reason. The window is all that is kept, whatever is recorded around it. */
    run.start = START_ON;
    struct window *window = window_in_drop_box(request->plan, drop_box_path());
    struct child child = start_program(request, &run);
    window_follow_child(window, &child);
    g_autoptr(GPtrArray) paths = window_collect(window);
    bool is_written = paths->len && collect_window(request, window, paths);
    if (is_written && !request->quiet &&
        child_await(&child, &(struct timespec){0}) == CHILD_RUNS_ON)
        note("the program runs on; Ctrl-C ends it");
    int status = child_finish(&child);
    if (window->phase == WINDOW_IS_AHEAD)
        note("no profile: %s ended or was interrupted before --delay was up", request->program[0]);
    else if (!paths->len)
        explain_absence(request->program[0], status, false);
    if (!is_written && status == 0)
        return STATUS_OWN_FAILURE;
    exit_like_child(status);
}

static void check_output(const char *path, const char *program)
{
    output_check(path, true);
    if (program)
        output_check_spares(path, program);
}

static void choose_output(struct request *request, const struct setting_values *run)
{
    bool is_chosen = request->output;
    if (!is_chosen)
        request->output = DEFAULT_FULL_PROFILE;
    if (run->has_rank) {
        request->rank = run->rank;
        request->may_share_output = is_chosen && gets_rank_suffix(request->output);
        if (!request->may_share_output)
            request->output = file_of_rank(request->output, run->rank);
    }
    check_output(request->output, request->program[0]);
    if (request->may_share_output) {
        g_autofree char *numbered = file_of_rank(request->output, run->rank);
        check_output(numbered, request->program[0]);
    }
}

int command_record(char **words)
{
    struct request request = parse(words);
    const struct setting_values *run = read_run_settings();
    if (request.wall && run->event)
        fatal_usage("--wall adds waiting time to CPU time, so it does not go with GMON2_EVENT");
    choose_output(&request, run);
    /* The launcher would mix the ranks' tables. */
    request.quiet |= run->rank > 0;
    if (request.running)
        return record_running(&request);
    if (request.plan.delay || request.plan.duration)
        return record_window_of_program(&request, *run);
    request.awaits_start = run->start != START_ON && run->start != START_ALWAYS;
    request.counting = counting_new(request.calls, request.program[0]);
    struct outcome outcome = run_program(&request, run);
    if (!collect(&request, &outcome) && outcome.status == 0)
        return STATUS_OWN_FAILURE;
    exit_like_child(outcome.status);
}
