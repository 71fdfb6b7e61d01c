/* Prints a comparison. */
#ifndef COMPARISON_PRINTING_H
#define COMPARISON_PRINTING_H

#include "comparison/comparison.h"

struct comparison_layout {
    size_t limit; /* or ALL_ROWS */
    bool full_names, shows_per_call;
};

static inline size_t shown_changes(const struct comparison *comparison,
                                   struct comparison_layout layout)
{
    return layout.limit ? MIN(layout.limit, comparison->changes->len) : comparison->changes->len;
}

GString *comparison_as_text(const struct comparison *comparison, struct comparison_layout layout);
GString *comparison_as_json(const struct comparison *comparison, struct comparison_layout layout);

#endif
