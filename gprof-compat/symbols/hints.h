/* Finds the few words that tell functions of one name apart. */
#ifndef SYMBOLS_HINTS_H
#define SYMBOLS_HINTS_H

#include "symbols/functions.h"

struct hinted {
    const struct function *function;
    GString *hints;     /* such as "true, double"; NULL if it needs none */
    bool has_full_twin; /* even its full name may be another's */
};

/* Of struct hinted. */
void choose_hints(const GPtrArray *twins);

#endif
