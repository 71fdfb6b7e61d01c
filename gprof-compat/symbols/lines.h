/* Source lines and inlined frames, from DWARF. */
#ifndef SYMBOLS_LINES_H
#define SYMBOLS_LINES_H

#include "symbols/functions.h"

struct frame {
    const struct function *function;
    const char *file; /* interned; NULL if unknown */
    unsigned line;
};

/* Of struct frame: the functions inlined at an address, innermost first, then the one that holds
 * them. The caller frees it. */
GArray *frames_at(const struct function *holder, uint64_t address);

/* Where a function begins. */
struct frame function_beginning(const struct function *function);

#endif
