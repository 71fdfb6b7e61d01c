#include "reports/waiting.h"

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
