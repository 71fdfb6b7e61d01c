/* The functions that return to one call instruction: which of them jumped to which, how often. */
#ifndef TAIL_CALLS_HANDOVER_H
#define TAIL_CALLS_HANDOVER_H

#include "tail_calls/exits.h"

struct arrival {
    const struct function *function;
    uint64_t count;       /* that is still the call instruction's */
    uint64_t most_called; /* of that count, what the instruction can have made */
    bool is_target;       /* of the instruction */
    bool is_uncounted;    /* a target with no count, whose unspent entries are only a bound */
    uint64_t unspent;     /* its entries that no jump has been put down to */
};

struct handover {
    size_t arrival;
    const struct jump *jump;
    uint64_t count;
};

/* What holds for all call instructions of a profile. */
struct jump_graph {
    struct symbolizer *symbolizer;
    struct catalog nodes;
    GHashTable *unknown; /* the functions that may have run without a count */
};

void jump_graph_init(struct jump_graph *graph, struct symbolizer *symbolizer);
void jump_graph_clear(struct jump_graph *graph);

/* Over the whole profile; 0 for a function that is not counted. */
uint64_t entries_of(struct jump_graph *graph, const struct function *function);

/* Takes what came by jumps out of the arrivals' counts, and returns it as struct handover. With
 * `is_open`, the instruction may call through a pointer. */
GArray *find_handovers(struct jump_graph *graph, GArray *arrivals, bool is_open);

#endif
