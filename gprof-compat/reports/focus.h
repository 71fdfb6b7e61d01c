/* --focus and --ignore. */
#ifndef REPORTS_FOCUS_H
#define REPORTS_FOCUS_H

#include "symbols/symbolizer.h"

/* Keeps the stacks that have a function of `focus` and none of `ignored`. Either set may be NULL.
 * Calls have no stacks: those to functions on the kept stacks stay, whole. */
void keep_stacks(struct symbolizer *symbolizer, GHashTable *focus, GHashTable *ignored,
                 bool with_inlined);

#endif
