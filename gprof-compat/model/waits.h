/* Time in which a thread did not run, and elapsed time as the measure of a profile. */
#ifndef MODEL_WAITS_H
#define MODEL_WAITS_H

#include "model/profile.h"

enum wait_reason {
    WAIT_LOCK,
    WAIT_FILE,
    WAIT_NETWORK,
    WAIT_SLEEP,
    WAIT_CHILD,
    WAIT_PAGE_FAULT,
    WAIT_CORE,
    WAIT_STOPPED,
    WAIT_OTHER,
    WAIT_NONE, /* the thread ran */
    WAIT_REASON_COUNT
};

/* In the summary: threads whose waits the kernel refused to show. */
#define THREADS_NOT_WATCHED "threads not watched"

/* A set of reasons. */
typedef unsigned wait_reasons;
enum { ALL_WAIT_REASONS = (1 << WAIT_REASON_COUNT) - 1 };

/* As files and reports have it. The string is interned. */
const char *wait_reason_name(enum wait_reason reason);

/* The reason in these labels, or "running". */
const char *labels_wait(const struct labels *labels);

/* One that only a later release knows is WAIT_OTHER. */
enum wait_reason labels_wait_reason(const struct labels *labels);

/* Adds the reasons in a list with commas. Each is a name, or a word such as "lock" or "pipe". */
bool parse_wait_reasons(const char *list, wait_reasons *reasons, GError **error);

/* Moves the waits into the samples, less what has one of these reasons. Returns the time that it
 * left out. */
uint64_t profile_measure_wall(struct profile *profile, wait_reasons left_out);

/* Whether the run's CPU time explains less than half of a noticeable elapsed time. */
bool profile_mostly_waited(const struct profile *profile);

#endif
