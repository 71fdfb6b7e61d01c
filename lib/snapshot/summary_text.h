/* The summary as names and values, for GMON2_VERBOSE and the full profile's comments. For holders
 * of the profile lock. */
#ifndef GMON2_SUMMARY_TEXT_H
#define GMON2_SUMMARY_TEXT_H

#include "summary.h"

typedef void summary_reader(void *closure, const char *name, const char *value);
void summary_describe(const struct summary *summary, summary_reader *read, void *closure);

/* The functions that `record --calls` could not count. These lines are for the command to read. */
void summary_describe_uncounted(summary_reader *read, void *closure);

#endif
