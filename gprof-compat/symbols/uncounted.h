/* Which functions' calls are unknown, because `record --calls` had to leave them alone. */
#ifndef SYMBOLS_UNCOUNTED_H
#define SYMBOLS_UNCOUNTED_H

#include "symbols/symbolizer.h"

/* Whatever calls the profile has for such a function are only some of them. */
bool calls_are_unknown(struct symbolizer *symbolizer, const struct function *function);

/* The set of all such functions that the profile has a location in. The symbolizer owns it. */
GHashTable *uncounted_functions(struct symbolizer *symbolizer);

/* For a format that cannot mark a count as unknown. With `only`, just that binary's counts go in.
 */
void warn_of_unknown_calls(struct symbolizer *symbolizer, const struct binary *only);

#endif
