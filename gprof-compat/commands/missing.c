#include "commands/missing.h"

#include <sys/resource.h>

#include "model/summary.h"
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

void account_for_missing(struct profile *profile, size_t processes, double cpu_seconds)
{
    const double notable_share = 0.05;
    double recorded = (double)summary_value(profile->summary, "cpu total") / NS_PER_SECOND;
    double missing = cpu_seconds - recorded;
    if (missing < seconds_never_recorded(profile, processes) + notable_share * cpu_seconds)
        return;
    note("warning: %.3f s of the run's %.3f s of CPU time is not in the profile; a process is left "
         "out if it is static, set-uid or killed by SIGKILL, clears its environment, or loses "
         "access to TMPDIR or to the runtime, and so is the time before gmon2_reset or a late "
         "start, and after _mcleanup",
         missing, cpu_seconds);
    add_seconds(profile->summary, "cpu total", missing);
    add_seconds(profile->summary, "cpu not recorded", missing);
}
