/* Names for a set of functions, no two of which print alike. Namesakes get what tells them apart,
 * as in "sort<> [double]", and a lambda its place. Results are printable, and the caller's to
 * free. */
#ifndef SYMBOLS_CAPTIONS_H
#define SYMBOLS_CAPTIONS_H

#include "symbols/functions.h"

/* A function may be listed more than once. The result lives until exit. */
struct captions *captions_new(const GPtrArray *functions);

/* As function_short_name: it may be wider than width. */
char *caption_short(struct captions *captions, const struct function *function, size_t width);

/* Never wider than width. */
char *caption_fitted(struct captions *captions, const struct function *function, size_t width);

char *caption_full(struct captions *captions, const struct function *function);

#endif
