/* Which listings and lines of an annotation are worth showing. */
#ifndef ANNOTATION_EXCERPT_H
#define ANNOTATION_EXCERPT_H

#include "annotation/annotation.h"

/* Lines from first to last, both included. */
struct passage {
    size_t first, last;
};

struct excerpt {
    const struct listing *listing;
    struct passage extent; /* of the function, as far as it is known */
    GArray *passages;      /* in order; the rest of the extent is folded */
};

/* Of struct excerpt. A line is shown, with its neighbours, if it has least_percent of the
 * function's total time. The result lives until exit. */
GArray *choose_excerpts(const struct annotation *annotation, double least_percent);

/* NULL if the line has neither time nor calls. */
const struct annotated_line *listing_line(const struct listing *listing, size_t number);

#endif
