#include "reports/waiting.h"

#include <inttypes.h>

#include "model/summary.h"
#include "model/waits.h"

void append_elapsed(const struct profile *profile, GString *out)
{
    if (profile->duration_ns > 0)
        g_string_append_printf(out, " in %.3f s elapsed",
                               (double)profile->duration_ns / NS_PER_SECOND);
}

void append_waiting_hint(const struct profile *profile, GString *out)
{
    if (profile->measures_wall || !profile_mostly_waited(profile))
        return;
    g_string_append_printf(out, "The run mostly waited; 'gmon2 %s --wall' shows where and why.\n",
                           profile->has_waits ? "report" : "record");
}

void append_unwatched(const struct profile *profile, GString *out)
{
    uint64_t threads = summary_value(profile->summary, THREADS_NOT_WATCHED);
    if (threads && profile->measures_wall)
        g_string_append_printf(out,
                               "\nThe kernel did not show where %" PRIu64 " thread%s waited; "
                               "'gmon2 record' said why.\n",
                               threads, threads == 1 ? "" : "s");
}
