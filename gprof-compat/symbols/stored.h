/* Between functions and what a profile stores of them. */
#ifndef SYMBOLS_STORED_H
#define SYMBOLS_STORED_H

#include "symbols/lines.h"

/* The function that holds the stored code, known by that alone. */
const struct function *stored_function(const char *module, const struct stored_frames *stored);

/* Whether the stored code is held by a function of this one's symbol. */
bool is_stored_as(const struct function *function, const struct stored_frames *stored);

/* As frames_at. */
GArray *stored_frames_in(const struct function *holder, const struct stored_frames *stored);

const struct stored_frames *store_frames(struct profile *profile, const GArray *frames);

#endif
