/* Which function of one profile is which of another. The builds may differ. */
#ifndef COMPARISON_PAIRING_H
#define COMPARISON_PAIRING_H

#include "symbols/symbolizer.h"

enum { OLD, NEW };

/* One function of the source, with its clones, in both profiles or in one. */
struct identity {
    const struct function *function; /* for naming it */
    guint index;                     /* among all identities */
    bool is_in_unchanged_system_library;
};

struct pairing {
    GPtrArray *identities;
    GHashTable *identity_of[2]; /* by struct function */
};

/* The result lives until exit. */
struct pairing pair_functions(struct symbolizer *const symbolizers[2], bool with_inlined);

#endif
