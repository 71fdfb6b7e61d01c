/* Source lines and inlined frames, from DWARF. */
#ifndef SYMBOLS_LINES_H
#define SYMBOLS_LINES_H

#include "symbols/functions.h"

struct frame {
    const struct function *function;
    const char *file; /* interned; NULL if unknown */
    unsigned line;
};

/* The discriminator, if one is wanted, tells the blocks of a line apart. */
struct source_line line_at(struct binary *binary, uint64_t address, unsigned *discriminator);

/* Of struct frame: the functions inlined at an address, innermost first, then the one that holds
 * them. The caller frees it. */
GArray *frames_at(const struct function *holder, uint64_t address);

/* Where a function's code begins. */
struct frame function_beginning(const struct function *function);

/* Where its definition names it. Also for an inlined function, and one that the profile stores. */
struct frame function_declaration(const struct function *function);

/* The function that was inlined: the one in the binary, if it also has code of its own. */
const struct function *inlined_function(const struct function *holder, const char *symbol,
                                        struct source_line declaration);

#endif
