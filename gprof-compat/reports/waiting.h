/* What reports say of elapsed time and of waiting. */
#ifndef REPORTS_WAITING_H
#define REPORTS_WAITING_H

#include "symbols/symbolizer.h"

/* Such as " in 1.250 s elapsed"; nothing if that is not known. */
void append_elapsed(const struct profile *profile, GString *out);

/* A line that names --wall, if the run mostly waited and CPU time is the measure. */
void append_waiting_hint(const struct profile *profile, GString *out);

/* A line, if the kernel refused to show some threads' waits. */
void append_unwatched(const struct profile *profile, GString *out);

#endif
