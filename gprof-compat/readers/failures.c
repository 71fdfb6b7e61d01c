#include "readers/readers.h"

#include "support/messages.h"

bool fail_on_overflow(GError **error)
{
    return fail(error, "corrupt: its counts add up to more than 2^63; profile the program again");
}

bool fail_on_entries(GError **error)
{
    return fail(error,
                "holds more than %d million entries, the most that gmon2 reads from one file",
                MAX_ENTRIES / 1000000);
}

bool fail_truncated(size_t size, GError **error)
{
    return fail(error,
                "truncated: it ends within a record, after %zu bytes; copy it again, or profile "
                "the program again",
                size);
}

bool fail_on_other_event(const struct profile *profile, const char *event, GError **error)
{
    return fail(error, "measures %s, but the files before it measure %s; give them separately",
                event ? event : "CPU time", profile->event ? profile->event : "CPU time");
}
