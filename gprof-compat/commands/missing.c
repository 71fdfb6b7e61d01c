#include "commands/missing.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include "commands/preload.h"
#include "model/summary.h"
#include "support/child.h"
#include "support/magic.h"
#include "support/messages.h"

static struct rusage usage_of_children(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage;
}

double cpu_seconds_of_children(void)
{
    struct rusage usage = usage_of_children();
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
}

/* No profile has the loading of its process, its own writing, or the freeing of memory at exit. */
static double seconds_never_recorded(const struct profile *profile, size_t processes)
{
    const double noise = 0.03, per_process = 0.005, per_stack = 2e-6, per_kib = 3e-7;
    size_t stacks = profile->samples.stacks.values->len + profile->calls.stacks.values->len;
    return noise + per_process * (double)processes + per_stack * (double)stacks +
           per_kib * (double)usage_of_children().ru_maxrss;
}

static void add_seconds(struct summary *summary, const char *name, double seconds)
{
    g_autofree char *line = g_strdup_printf("%s: %.3f s", name, seconds);
    summary_add(summary, line);
}

#define DUMP_ADVICE "GMON2_DUMP_EVERY writes while it runs"

/* What to say of a process that this signal ended with no profile; NULL if that is no cause. */
static const char *death_by(int number)
{
    switch (number) {
    case SIGKILL:
        return "was killed by SIGKILL, which cannot be caught";
    case SIGSYS:
        return "died of SIGSYS, as when a seccomp filter forbids a system call";
    case SIGSEGV:
    case SIGBUS:
    case SIGILL:
    case SIGFPE:
    case SIGTRAP:
    case SIGABRT:
        return "crashed where the runtime could not write: with the signal blocked, while it was "
               "loading, or with the runtime's memory overwritten";
    default:
        return NULL;
    }
}

/* A shell passes on its command's death as an exit status. */
static const char *death_in(int status)
{
    return death_by(WIFSIGNALED(status) ? WTERMSIG(status)
                                        : WEXITSTATUS(status) - SHELL_SIGNAL_BASE);
}

void explain_absence(const char *program, int status, bool awaits_start)
{
    g_autofree char *path = g_find_program_in_path(program);
    const char *obstacle = preload_obstacle(program);
    if (obstacle)
        note("no profile: %s %s", program, obstacle);
    else if (WIFSIGNALED(status) && death_in(status))
        note("no profile: %s %s; " DUMP_ADVICE, program, death_in(status));
    else if (WIFSIGNALED(status))
        note("no profile: %s was ended by signal %d (%s) before the runtime could "
             "write; " DUMP_ADVICE,
             program, WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) == STATUS_NOT_FOUND)
        note("no profile: %s did not start; 'ldd' shows whether its libraries are found", program);
    else if (awaits_start)
        note("no profile: GMON2_START keeps recording off, and %s never switched it on or ended by "
             "a raw exit system call",
             program);
    else if (path && file_starts_with(path, "#!"))
        note("no profile: the interpreter of %s is static, or ended by a raw exit system call",
             program);
    else
        note("no profile: %s ended by a raw exit system call, as Go programs do, unless a message "
             "above gives another cause; " DUMP_ADVICE,
             program);
}

static void warn_of_missing(double missing, double cpu_seconds, int status)
{
    static const char CAUSES[] =
        "is left out if it ends by a raw exit system call, by SIGKILL or by a crash with the "
        "signal "
        "blocked, is static or set-uid, clears its environment or loses access to the runtime, and "
        "so is the time before gmon2_reset or a late start, and after _mcleanup";
    const char *death = death_in(status);
    note("warning: %.3f s of the run's %.3f s of CPU time is not in the profile; a process %s%s",
         missing, cpu_seconds, death ? "probably " : "", death ? death : CAUSES);
}

void account_for_missing(struct profile *profile, size_t processes, double cpu_seconds,
                         double start_up_seconds, int status)
{
    const double notable_share = 0.05;
    double recorded = (double)summary_value(profile->summary, "cpu total") / NS_PER_SECOND;
    double missing = cpu_seconds - recorded;
    if (missing <= 0)
        return;
    bool is_notable = missing - start_up_seconds >=
                      seconds_never_recorded(profile, processes) + notable_share * cpu_seconds;
    if (is_notable)
        warn_of_missing(missing, cpu_seconds, status);
    add_seconds(profile->summary, "cpu total", missing);
    add_seconds(profile->summary, is_notable ? "cpu not recorded" : "cpu outside profiles",
                missing);
}

void account_for_missing_in_window(struct profile *profile, size_t processes, double cpu_seconds,
                                   double start_up_seconds)
{
    /* The kernel shows these times in steps of 10 ms. */
    const double notable_share = 0.1, rounding = 0.05;
    double recorded = (double)summary_value(profile->summary, "cpu total") / NS_PER_SECOND;
    double missing = cpu_seconds - recorded;
    if (missing - start_up_seconds <
        seconds_never_recorded(profile, processes) + rounding + notable_share * cpu_seconds)
        return;
    note("warning: at least %.2f s of the window's %.2f s of CPU time is not in the profile; a "
         "process is missing if it has no runtime or cannot answer, and under --pid for about 0.1 "
         "s after an exec; for short-lived programs, let record start their parent",
         missing, cpu_seconds);
    add_seconds(profile->summary, "cpu total", missing);
    add_seconds(profile->summary, "cpu not recorded", missing);
}
