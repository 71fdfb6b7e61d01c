/* The text of the source files that debug information names. All of it lives until exit. */
#ifndef REPORTS_SOURCES_H
#define REPORTS_SOURCES_H

#include "symbols/system_code.h"

struct source {
    const char *path;    /* where it was read; NULL if it could not be */
    const char *warning; /* why it is missing, or may not be what was compiled; else NULL */
    GPtrArray *lines;    /* printable, with tabs expanded; empty if it is missing */
};

#define OPTION_SOURCE_DIR(variable)                                                                \
    OPTION_LIST("source-dir", 0, variable, "DIR", "Where the sources are now; may be repeated")

/* directories is NULL, or ends with NULL. One that does not exist is fatal. */
struct sources *sources_new(const struct profile *profile, char *const *directories);

/* Never NULL. file is interned, and binary, which may be NULL, was compiled from it. */
const struct source *sources_find(struct sources *sources, const char *file,
                                  const struct binary *binary);

/* Lines count from 1. NULL if there is no such line. */
static inline const char *source_line(const struct source *source, size_t number)
{
    return number && number <= source->lines->len ? source->lines->pdata[number - 1] : NULL;
}

#endif
