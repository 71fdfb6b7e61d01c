/* Stacks merged into a tree, as rows in the order in which it is drawn. */
#ifndef REPORTS_CALL_TREE_H
#define REPORTS_CALL_TREE_H

#include "reports/breakdown.h"

enum shape { FLAT, TOP_DOWN, BOTTOM_UP };

struct tree_options {
    enum shape shape;
    bool with_inlined;
    double least_percent; /* smaller branches are cut */
    GHashTable *roots;    /* the functions to begin at; NULL for the ends of the stacks */
};

/* A function that calls itself directly is one row. A row has all the calls between its function
 * and its parent's, since calls have no stacks. The rows live until exit. */
GPtrArray *grow_tree(struct symbolizer *symbolizer, struct tree_options options);

#endif
