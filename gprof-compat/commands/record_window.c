#include "commands/record_window.h"

#include "commands/counting.h"
#include "commands/drop_box.h"
#include "commands/missing.h"
#include "readers/readers.h"
#include "support/messages.h"
#include "support/scratch.h"
#include "watch/watcher.h"
#include "window/running.h"
#include "window/started.h"

static void add_waits(const struct window *window, struct profile *profile)
{
    if (window->watcher && profile->event)
        note("warning: the process samples %s and not time, so waits are left out", profile->event);
    else if (window->watcher)
        watcher_add_to(window->watcher, profile);
}

/* From the parts that have been handed in. Returns NULL if none has, or it cannot be written. */
static struct symbolizer *save_parts(const struct record_request *request,
                                     const struct window *window, bool is_final)
{
    g_autoptr(GPtrArray) paths = window_collect(window);
    if (!paths->len)
        return NULL;
    struct profile *profile = profile_new();
    profile->keeps_ranks = true;
    g_autoptr(GError) error = NULL;
    struct symbolizer *symbolizer = NULL;
    if (read_profile_files(profile, (char **)paths->pdata, paths->len, &error)) {
        profile->started_ns = window->opened_by_calendar * 1000;
        profile->duration_ns = (window->closed - window->opened) * 1000;
        if (is_final)
            account_for_missing_in_window(profile, paths->len, window->cpu_seconds,
                                          counting_start_up_seconds(request->counting));
        add_waits(window, profile);
        counting_add_to(request->counting, profile, request->quiet || !is_final);
        symbolizer = record_save(request, profile, &error);
    }
    if (error) {
        note("%s; the processes' own profiles are kept in %s", error->message, scratch_path(""));
        scratch_keep();
    }
    return symbolizer;
}

static bool collect(const struct record_request *request, const struct window *window)
{
    window_warn_of_missing(window);
    struct symbolizer *symbolizer = save_parts(request, window, true);
    if (symbolizer)
        record_tell_result(request, symbolizer);
    return symbolizer != NULL;
}

int record_window_of_running(const struct record_request *request)
{
    struct target head = require_recordable(request->running);
    struct window *window = window_of_running(&head, request->plan, request->quiet);
    if (collect(request, window))
        return 0;
    if (!window_count_parts(window))
        note("no profile: no process recorded the window");
    return STATUS_OWN_FAILURE;
}

/* No signal fetches a part, so a server's idle master may keep its own for as long as it runs. */
static void await_idle_processes(const struct record_request *request, const struct window *window,
                                 struct child *child)
{
    for (unsigned due_at = 0; !window_await_parts(window, child);) {
        unsigned parts = window_count_parts(window);
        if (parts < due_at)
            continue;
        if (!parts && !request->quiet)
            note("the window is over; an idle process hands in its part when it next runs, or when "
                 "Ctrl-C ends it");
        else if (parts && save_parts(request, window, false))
            note("wrote %s without the idle processes; it is written again when they have run, or "
                 "when Ctrl-C ends them",
                 request->output);
        due_at = parts + 1;
    }
}

int record_window_of_program(const struct record_request *request, struct setting_values run)
{
    if (run.sampler == SAMPLER_OFF)
        fatal_usage(
            "with GMON2_SAMPLER=off, a program cannot tell when --delay or --duration is up");
    /* For the same reason. The window is all that is kept, whatever is recorded around it. */
    run.start = START_ON;
    struct window *window = window_in_drop_box(request->plan, drop_box_path());
    struct child child = record_start_program(request, &run);
    window_follow_child(window, &child);
    counting_stop(request->counting);
    bool has_opened = window->phase == WINDOW_IS_OVER;
    if (has_opened)
        await_idle_processes(request, window, &child);
    bool is_written = has_opened && collect(request, window);
    if (is_written && !request->quiet &&
        child_await(&child, &(struct timespec){0}) == CHILD_RUNS_ON)
        note("the program runs on; Ctrl-C ends it");
    int status = child_finish(&child);
    if (!has_opened)
        note("no profile: %s ended or was interrupted before --delay was up", request->program[0]);
    else if (!window_count_parts(window))
        explain_absence(request->program[0], status, false);
    if (!is_written && status == 0)
        return STATUS_OWN_FAILURE;
    exit_like_child(status);
}
