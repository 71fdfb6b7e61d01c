/* The words of a C++ symbol, from which to pick those that tell it from its namesakes. */
#ifndef SYMBOLS_WORDS_H
#define SYMBOLS_WORDS_H

#include <glib.h>

/* It points into the symbol, or at text that lasts until exit. */
struct word {
    const char *text;
    size_t length;
};

/* Of struct word. A name comes before its scope, and the return type is left
 * out. The caller frees the array. */
GArray *symbol_words(const char *symbol);

#endif
