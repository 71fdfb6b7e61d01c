/* Tells functions that a linker or compiler has folded into one from mere aliases of a function. */
#ifndef SYMBOLS_TWINS_H
#define SYMBOLS_TWINS_H

#include "symbols/starts.h"

/* Of the starts at one address, the symbols of functions other than the best. They are sorted,
 * joined and interned; NULL if there are none. */
const char *twins_of(const struct start *best, const struct start *all, size_t count);

#endif
