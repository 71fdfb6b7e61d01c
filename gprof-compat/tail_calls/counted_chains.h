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

/* The jump by which all calls of the callee that return to this site came, or NULL. */
const struct location *only_jump_into(struct counted_chains *chains, const struct location *site,
                                      const struct function *callee);

#endif
