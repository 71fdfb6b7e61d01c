/* The words of a C++ symbol, from which to pick those that tell it from its namesakes. */
#ifndef SYMBOLS_WORDS_H
#define SYMBOLS_WORDS_H

#include <glib.h>

/* It points into the symbol, or at text that lasts until exit. */
struct word {
    const char *text;
    size_t length;
};

/* A name comes before its scope, and the return type is left out. Words are found as they are asked
 * for, since the first few tell most namesakes apart. */
struct words *words_new(const char *symbol);

/* The text is NULL after the last. */
struct word words_next(struct words *words);

void words_free(struct words *words);

#endif
