/* The functions and lines of a profile's locations. Each is looked up once, when asked for. */
#ifndef SYMBOLS_SYMBOLIZER_H
#define SYMBOLS_SYMBOLIZER_H

#include "symbols/lines.h"
#include "symbols/modules.h"

/* A profile and its binaries: what every report is made from. It lives until exit. */
struct symbolizer {
    struct profile *profile;
    struct modules *modules;
    GArray *resolved; /* by location */
    size_t lines_looked_up;
    GHashTable *uncounted; /* these two are uncounted.c's */
    size_t uncounted_version;
};

/* programs is as for modules_new. */
struct symbolizer *symbolizer_new(struct profile *profile, char *const *programs);

/* The location to look up for a call's CALLER or CALLEE. */
const struct location *symbolize_call_end(struct symbolizer *symbolizer, const struct stack *call,
                                          unsigned end);

/* Never NULL: unknown code gets a name in brackets. */
const struct function *symbolize_function(struct symbolizer *symbolizer,
                                          const struct location *location);

/* As frames_at, but the symbolizer owns the result. */
const GArray *symbolize_frames(struct symbolizer *symbolizer, const struct location *location);

/* Fills functions with those of a stack, innermost first. */
void symbolize_stack(struct symbolizer *symbolizer, const struct stack *stack, bool with_inlined,
                     GPtrArray *functions);

/* Stores functions, lines and inlined frames in the profile, so that it needs no binary. Warns of
 * those that are gone already. */
void symbolizer_store_names(struct symbolizer *symbolizer);

#endif
