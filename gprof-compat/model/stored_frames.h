/* What a profile says of an address, so that it needs no binary. Strings are from intern(). */
#ifndef MODEL_STORED_FRAMES_H
#define MODEL_STORED_FRAMES_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_INLINE_DEPTH = 256 };

/* NULL and 0 if it is unknown. The line is as wide as a pointer so that a key has no padding. */
struct source_line {
    const char *file;
    size_t line;
};

struct stored_frame {
    const char *symbol;
    const char *name; /* for other readers; NULL if they are to demangle the symbol */
    struct source_line declaration, place;
};

/* The inlined functions, innermost first, then the one that holds them. Equal ones are one. */
struct stored_frames {
    size_t count;
    struct stored_frame frames[];
};

static inline const struct stored_frame *stored_holder(const struct stored_frames *stored)
{
    return &stored->frames[stored->count - 1];
}

/* Takes NULL too. */
static inline bool stored_has_lines(const struct stored_frames *stored)
{
    return stored && (stored->count > 1 || stored->frames[0].place.file);
}

#endif
