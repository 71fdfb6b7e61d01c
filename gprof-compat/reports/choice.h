/* The functions that a user means by a name or a pattern. */
#ifndef REPORTS_CHOICE_H
#define REPORTS_CHOICE_H

#include "symbols/symbolizer.h"

/* Each function that is on a stack, is at an end of a call or could not be counted, once. The
 * caller frees the array. */
GPtrArray *functions_of_profile(struct symbolizer *symbolizer, bool with_inlined);

enum choosing { BY_NAME, BY_NAME_OR_PATTERN };

/* The set of those that the text fits best: as any form of their name; else as its end, like
 * "vector::push_back"; else as their file or "file:line"; else as a regular expression. It is fatal
 * if there are none. The caller frees the set. */
GHashTable *choose_functions(const GPtrArray *functions, const char *text, enum choosing choosing);

#endif
