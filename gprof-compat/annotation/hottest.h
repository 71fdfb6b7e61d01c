/* Which functions to annotate when none is named. */
#ifndef ANNOTATION_HOTTEST_H
#define ANNOTATION_HOTTEST_H

#include "symbols/symbolizer.h"

/* The user's functions that spend the most time, with that of the system's code which they call;
 * or, if nothing was sampled, that are called most. The caller frees the array. */
GPtrArray *hottest_functions(struct symbolizer *symbolizer, size_t count);

#endif
