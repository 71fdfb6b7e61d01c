/* Code does not say which function a call through a pointer entered, but counted calls may. */
#ifndef TAIL_CALLS_COUNTED_CHAINS_H
#define TAIL_CALLS_COUNTED_CHAINS_H

#include "tail_calls/handover.h"

/* It starts with a symbolizer and zeros. The rest is made on first use. */
struct counted_chains {
    struct symbolizer *symbolizer;
    struct catalog sites, arcs;
    struct jump_graph graph;
};

void counted_chains_clear(struct counted_chains *chains);

/* Of the callee's entries that return to this site, the jump that made at least 99%. NULL if there
 * is none, or if the site also calls it itself. */
const struct location *usual_jump_into(struct counted_chains *chains, const struct location *site,
                                       const struct function *callee);

#endif
