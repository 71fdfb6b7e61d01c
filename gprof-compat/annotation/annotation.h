/* The time and calls of each line of some functions. */
#ifndef ANNOTATION_ANNOTATION_H
#define ANNOTATION_ANNOTATION_H

#include "symbols/symbolizer.h"

struct cost {
    uint64_t self, total, calls;
    /* So that recursion adds a stack once. */
    const void *last_in_self, *last_in_total, *last_in_calls;
};

/* Inlined code of the system's headers is looked through: its calls are the line's own. */
struct line_callee {
    struct {
        const struct annotated_line *line;
        const struct function *function;
    } key;
    bool is_inlined;
    struct cost cost;
};

/* Its self time includes the code that is inlined there, and its calls are those it makes. */
struct annotated_line {
    struct {
        const struct listing *listing;
        size_t number;
    } key;
    struct cost cost;
    GPtrArray *callees; /* the costliest first */
};

/* The lines in one file of the annotated function, or of one that is inlined into it. */
struct listing {
    struct {
        const struct annotation *annotation;
        const struct function *function;
        const char *file;
    } key;
    struct cost cost;
    GPtrArray *lines; /* those that have time or calls, in order */
};

struct annotation {
    const struct function *function;
    struct cost cost; /* as in a report */
    bool has_unknown_calls;
    GPtrArray *listings; /* its own, and then the others by total time */
};

/* An annotation for each of a set of functions, by total time. With with_inlined, they are also
 * looked for where they were inlined. The result lives until exit. */
GPtrArray *annotate_functions(struct symbolizer *symbolizer, GHashTable *functions,
                              bool with_inlined);

#endif
