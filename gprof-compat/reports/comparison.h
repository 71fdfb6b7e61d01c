/* Two profiles side by side. Functions are matched by name, so the builds may differ. */
#ifndef REPORTS_COMPARISON_H
#define REPORTS_COMPARISON_H

#include "symbols/symbolizer.h"

enum { OLD, NEW };

struct change {
    const struct function *function;
    uint64_t self[2], calls[2];
};

struct comparison {
    const struct profile *profiles[2];
    GPtrArray *changes; /* largest first; functions that did not change are left out */
};

struct comparison compare_profiles(struct symbolizer *old, struct symbolizer *new);

/* By how many percent the calls grew; infinite for a function that had none. */
double change_in_calls(const struct change *change);

GString *comparison_as_text(const struct comparison *comparison, size_t limit);
GString *comparison_as_json(const struct comparison *comparison, size_t limit);

#endif
