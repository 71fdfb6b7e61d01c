#include "profile.h"

#include "confinement.h"
#include "gmon_files.h"
#include "inbox.h"
#include "mailbox.h"
#include "names.h"
#include "os/fork_gate.h"
#include "os/message.h"
#include "pprof_file.h"
#include "run.h"
#include "scratch.h"
#include "settings/settings.h"
#include "snapshot/limit_report.h"
#include "snapshot/summary_text.h"
#include "tally.h"

#include <errno.h>
#include <string.h>

static char gmon_path_buffer[PATH_MAX];

static void say_summary_line(void *unused, const char *name, const char *value)
{
    (void)unused;
    SAY(name, ": ", value);
}

static void report_loss(uint64_t count, const char *of_what)
{
    char buffer[48];
    struct text number = TEXT_IN(buffer);
    text_add_number(&number, count);
    text_add(&number, of_what);
    if (count && is_news(buffer, -ENOMEM))
        SAY("out of memory: ", buffer, " were not recorded");
}

int profile_write(const struct snapshot *snapshot, unsigned flags)
{
    bool may_be_last = flags & WRITE_WITH_SUMMARY, is_verbose = settings.verbose && may_be_last;
    struct gmon_files files = {
        .destination.is_verbose = is_verbose,
        .request.snapshot = snapshot,
        .request.use = flags & WRITE_IS_LAST ? GMON_FILE_OF_RUN_LAST : GMON_FILE_OF_RUN,
        .request.has_own_name = name_is_per_process(),
    };
    if (may_be_last)
        run_announce_ending();
    fork_gate_begin_descriptors();
    struct text path = TEXT_IN(gmon_path_buffer);
    name_gmon_file(&path);
    const char *gmon_path = gmon_files_write(&files, &path) ? path.chars : NULL;
    int error = wants_full_profile() ? pprof_file_write(snapshot, gmon_path, is_verbose) : 0;
    if (may_be_last)
        held_files_let_go();
    fork_gate_end_descriptors();

    limits_report(snapshot->summary.limits);
    report_loss(snapshot->summary.lost_calls, " calls");
    report_loss(snapshot->summary.lost_blocks, " runs of basic blocks");
    if (snapshot->has_blocks && settings.classic && is_news("basic blocks", 0))
        SAY("GMON2_CLASSIC leaves out the counts of basic blocks");
    if (is_verbose)
        summary_describe(&snapshot->summary, say_summary_line, NULL);
    return files.destination.first_error ? files.destination.first_error : error;
}

int profile_write_to(const struct snapshot *snapshot, const char *path)
{
    struct text gmon_path = TEXT_IN(gmon_path_buffer);
    name_gmon_file(&gmon_path);
    struct gmon_files files = {
        .destination.is_silent = true,
        .request.snapshot = snapshot,
        .request.use = strcmp(path, gmon_path.chars) == 0 ? GMON_FILE_OF_RUN : GMON_FILE_OWN,
        .request.has_own_name = name_is_per_process(),
    };
    gmon_path = TEXT_IN(gmon_path_buffer);
    text_add(&gmon_path, path);
    fork_gate_begin_descriptors();
    gmon_files_write(&files, &gmon_path);
    fork_gate_end_descriptors();
    return files.destination.first_error;
}

bool profile_skip(void)
{
    run_announce_ending();
    if (!inbox_is_empty() || mailbox_has_letters())
        return false;
    held_files_let_go();
    return true;
}

void profile_abandon(void)
{
    replace_abandon();
    turn_release();
}

void profile_prepare(void)
{
    run_begin();
    mailbox_prepare();
}

void profile_before_fork(void)
{
    run_before_fork();
    mailbox_before_fork();
    held_files_before_fork();
}

void profile_after_fork(void)
{
    run_after_fork();
    tally_after_fork();
    turn_after_fork();
    mailbox_after_fork();
    held_files_after_fork();
    confinement_after_fork();
    gmon_file_after_fork();
    replace_after_fork();
    scratch_after_fork();
}
