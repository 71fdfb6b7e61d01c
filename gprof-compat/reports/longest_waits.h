/* The longest waits, each with its reason and the calls that led to it. */
#ifndef REPORTS_LONGEST_WAITS_H
#define REPORTS_LONGEST_WAITS_H

#include "symbols/symbolizer.h"

/* Nothing if there are none. The width is 0 if it is not known. */
void append_longest_waits(struct symbolizer *symbolizer, size_t width, GString *out);

#endif
