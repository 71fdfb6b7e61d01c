#include "commands/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands/chosen_name.h"
#include "commands/counting.h"
#include "commands/drop_box.h"
#include "commands/missing.h"
#include "commands/options.h"
#include "commands/ranks.h"
#include "commands/record_steps.h"
#include "commands/record_window.h"
#include "readers/readers.h"
#include "support/messages.h"
#include "support/output.h"
#include "support/scratch.h"
#include "watch/code_copies.h"
#include "watch/watcher.h"

static pid_t parse_pid(const char *value)
{
    guint64 pid = 0;
    g_autofree char *trimmed = value ? g_strstrip(g_strdup(value)) : NULL;
    if (value && !g_ascii_string_to_unsigned(trimmed, 10, 1, G_MAXINT32, &pid, NULL))
        fatal_usage("--pid takes the ID of one process, whose descendants come with it, not '%s'",
                    value);
    return (pid_t)pid;
}

static struct record_request parse(char **words)
{
    struct record_request request = {0};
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
    request.plan =
        (struct window_plan){parse_option_seconds("--delay", delay, true),
                             parse_option_seconds("--duration", duration, false), request.wall};
    if (!*request.program && !request.running)
        fatal_usage("record needs a program to run, or --pid");
    if (*request.program && request.running)
        fatal_usage("give a program to run or --pid, not both; --duration sets the time");
    if (request.calls && request.running)
        fatal_usage("--calls changes code as a program starts, so it does not go with --pid; start "
                    "the program under 'gmon2 record --calls', and its windows have calls");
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

static struct outcome run_program(const struct record_request *request,
                                  const struct setting_values *run)
{
    struct outcome outcome = {0};
    double cpu_before = cpu_seconds_of_children();
    struct child child = record_start_program(request, run);
    if (request->wall)
        outcome.watcher = watcher_start(getpid());
    outcome.status = child_finish(&child);
    if (outcome.watcher)
        watcher_stop(outcome.watcher);
    counting_stop(request->counting);
    outcome.cpu_seconds = cpu_seconds_of_children() - cpu_before;
    return outcome;
}

static bool collect(const struct record_request *request, const struct outcome *outcome)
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
        account_for_missing(profile, paths->len, outcome->cpu_seconds,
                            counting_start_up_seconds(request->counting), outcome->status);
        if (outcome->watcher)
            watcher_add_to(outcome->watcher, profile);
        counting_add_to(request->counting, profile, request->quiet);
        symbolizer = record_save(request, profile, &error);
    }
    if (error) {
        note("%s; the processes' own profiles are kept in %s", error->message, drop_box_path());
        scratch_keep();
        return false;
    }
    scratch_remove();
    record_tell_result(request, symbolizer);
    return true;
}

static void check_output(const char *path, const char *program)
{
    output_check(path, true);
    if (program)
        output_check_spares(path, program);
}

static void choose_output(struct record_request *request, const struct setting_values *run)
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
    struct record_request request = parse(words);
    const struct setting_values *run = read_run_settings();
    if (request.wall && run->event && !request.running)
        fatal_usage("--wall adds waiting time to CPU time, so it does not go with GMON2_EVENT");
    choose_output(&request, run);
    /* The launcher would mix the ranks' tables. */
    request.quiet |= run->rank > 0;
    if (request.running) {
        code_copies_watch(request.running);
        return record_window_of_running(&request);
    }
    request.counting = counting_new(request.calls, request.program[0]);
    if (request.plan.delay || request.plan.duration)
        return record_window_of_program(&request, *run);
    request.awaits_start = run->start != START_ON && run->start != START_ALWAYS;
    struct outcome outcome = run_program(&request, run);
    if (!collect(&request, &outcome) && outcome.status == 0)
        return STATUS_OWN_FAILURE;
    exit_like_child(outcome.status);
}
