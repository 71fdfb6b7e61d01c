/* Only calls that the instruction cannot have made are taken from it. Each entry of a function
 * ends in at most one jump, which settles most cases. Where it does not, the functions that may
 * have jumped share in proportion to their entries. */
#include "tail_calls/handover.h"

#include "support/order.h"
#include "symbols/uncounted.h"

enum { MOST_UNCOUNTED_FOLLOWED = 32 };

/* From a function to the next that is counted, through any that are not. */
struct way {
    const struct jump *last_jump;
    const struct function *destination; /* NULL through a pointer */
    bool is_only_exit;
    bool is_doubtful; /* a function on it has no count, most likely because it never ran */
};

struct node {
    const struct function *function;
    uint64_t entries;
    GArray *ways;
};

/* A way from one of the arrivals. */
struct source {
    struct arrival *from;
    const struct way *way;
};

struct destination {
    const struct function *function;
    struct arrival *arrival;
    GArray *sources;
};

struct solver {
    GArray *arrivals, *handovers;
    struct catalog destinations;
    GArray *through_pointers; /* of struct source */
};

static struct node *node_of(struct jump_graph *graph, const struct function *function)
{
    return catalog_intern(&graph->nodes, &function, sizeof(void *), sizeof(struct node));
}

void jump_graph_init(struct jump_graph *graph, struct symbolizer *symbolizer)
{
    graph->symbolizer = symbolizer;
    graph->unknown = uncounted_functions(symbolizer);
    catalog_init(&graph->nodes);
    const struct tally *calls = &symbolizer->profile->calls;
    TALLY_EACH(call, calls) {
        const struct location *entry = symbolize_call_end(symbolizer, call, CALLEE);
        node_of(graph, symbolize_function(symbolizer, entry))->entries += tally_amount(calls, call);
    }
}

void jump_graph_clear(struct jump_graph *graph)
{
    CATALOG_EACH(struct node, node, &graph->nodes) {
        g_clear_pointer(&node->ways, g_array_unref);
    }
    catalog_clear(&graph->nodes);
}

uint64_t entries_of(struct jump_graph *graph, const struct function *function)
{
    return node_of(graph, function)->entries;
}

static const GArray *ways_from(struct jump_graph *graph, const struct function *first)
{
    struct node *node = node_of(graph, first);
    if (node->ways)
        return node->ways;
    node->ways = g_array_new(FALSE, FALSE, sizeof(struct way));
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    if (first->binary)
        g_ptr_array_add(passed, (void *)first);
    bool has_choice = false;
    ARRAY_EACH(const struct function, function, passed) {
        const struct exits *exits = exits_of(function);
        bool is_doubtful = function != first && !g_hash_table_contains(graph->unknown, function);
        has_choice |= exits->may_return || exits->jumps->len != 1;
        for (guint i = 0; i < exits->jumps->len; i++) {
            const struct jump *jump = &g_array_index(exits->jumps, struct jump, i);
            const struct function *next =
                target_function(graph->symbolizer, jump->target, function->binary);
            struct way way = {jump, next, next && !has_choice, is_doubtful};
            /* An import that cannot be told leads to no counted function. */
            if (next ? entries_of(graph, next) > 0 : !jump->target.import)
                g_array_append_val(node->ways, way);
            else if (next && passed->len < MOST_UNCOUNTED_FOLLOWED &&
                     !g_ptr_array_find(passed, next, NULL))
                g_ptr_array_add(passed, (void *)next);
        }
    }
    return node->ways;
}

static void find_sources(struct solver *solver, struct jump_graph *graph)
{
    struct arrival *arrivals = (struct arrival *)solver->arrivals->data;
    for (guint i = 0; i < solver->arrivals->len; i++) {
        struct destination *destination = catalog_intern(
            &solver->destinations, &arrivals[i].function, sizeof(void *), sizeof *destination);
        destination->arrival = &arrivals[i];
    }
    for (guint i = 0; i < solver->arrivals->len; i++) {
        const GArray *ways = ways_from(graph, arrivals[i].function);
        for (guint j = 0; j < ways->len; j++) {
            struct source source = {&arrivals[i], &g_array_index(ways, struct way, j)};
            struct destination *destination =
                catalog_find(&solver->destinations, &source.way->destination, sizeof(void *));
            if (!source.way->destination)
                g_array_append_val(solver->through_pointers, source);
            if (!destination)
                continue;
            if (!destination->sources)
                destination->sources = g_array_new(FALSE, FALSE, sizeof source);
            g_array_append_val(destination->sources, source);
        }
    }
}

static void hand_over(struct solver *solver, const struct source *source, struct arrival *to,
                      uint64_t count)
{
    if (!count)
        return;
    to->count -= count;
    source->from->unspent -= MIN(count, source->from->unspent);
    struct handover handover = {to - (struct arrival *)solver->arrivals->data,
                                source->way->last_jump, count};
    g_array_append_val(solver->handovers, handover);
}

static uint64_t excess_of(const struct arrival *arrival)
{
    return arrival->count - MIN(arrival->count, arrival->most_called);
}

static uint64_t weight_of(const struct source *source, bool among_doubtful)
{
    return source->way->is_doubtful == among_doubtful ? source->from->unspent : 0;
}

static void share_among(struct solver *solver, const GArray *sources, struct arrival *to,
                        bool doubtful)
{
    double unspent = 0;
    for (guint i = 0; i < sources->len; i++)
        unspent += (double)weight_of(&g_array_index(sources, struct source, i), doubtful);
    for (guint i = 0; i < sources->len && excess_of(to); i++) {
        const struct source *source = &g_array_index(sources, struct source, i);
        uint64_t own = weight_of(source, doubtful), excess = excess_of(to);
        double share = (double)own < unspent ? (double)own / unspent : 1;
        uint64_t count = share < 1 ? (uint64_t)((double)excess * share + 0.5) : excess;
        unspent -= (double)own;
        hand_over(solver, source, to, MIN(count, MIN(own, excess)));
    }
}

static void share_out(struct solver *solver, const GArray *sources, struct arrival *to)
{
    share_among(solver, sources, to, false);
    share_among(solver, sources, to, true);
}

static void take_only_exits(struct solver *solver, const struct destination *destination)
{
    struct arrival *to = destination->arrival;
    for (guint i = 0; i < destination->sources->len; i++) {
        const struct source *source = &g_array_index(destination->sources, struct source, i);
        if (source->way->is_only_exit && !source->from->is_uncounted)
            hand_over(solver, source, to, MIN(source->from->unspent, to->count));
    }
}

static int compare_choices(const void *first, const void *second)
{
    const struct destination *a = *(void *const *)first, *b = *(void *const *)second;
    return ORDER(a->sources->len, b->sources->len);
}

static void solve_direct_jumps(struct solver *solver, bool is_open)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    CATALOG_EACH(struct destination, destination, &solver->destinations) {
        if (!destination->sources)
            continue;
        g_ptr_array_add(reached, destination);
        take_only_exits(solver, destination);
        struct arrival *arrival = destination->arrival;
        if (is_open && arrival->count && !arrival->is_target &&
            !address_may_be_taken(arrival->function))
            arrival->most_called = 0;
    }
    g_ptr_array_sort(reached, compare_choices);
    ARRAY_EACH(struct destination, destination, reached) {
        share_out(solver, destination->sources, destination->arrival);
        g_array_unref(destination->sources);
    }
}

/* A function that calls through a pointer seldom calls itself so. */
static void solve_jumps_through_pointers(struct solver *solver)
{
    CATALOG_EACH(struct destination, destination, &solver->destinations) {
        if (!excess_of(destination->arrival))
            continue;
        g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(struct source));
        for (guint i = 0; i < solver->through_pointers->len; i++) {
            struct source *source = &g_array_index(solver->through_pointers, struct source, i);
            if (source->from != destination->arrival)
                g_array_append_vals(others, source, 1);
        }
        share_out(solver, others, destination->arrival);
        share_out(solver, solver->through_pointers, destination->arrival);
    }
}

GArray *find_handovers(struct jump_graph *graph, GArray *arrivals, bool is_open)
{
    struct solver solver = {arrivals, g_array_new(FALSE, FALSE, sizeof(struct handover)),
                            .through_pointers = g_array_new(FALSE, FALSE, sizeof(struct source))};
    catalog_init(&solver.destinations);
    find_sources(&solver, graph);
    solve_direct_jumps(&solver, is_open);
    if (!is_open)
        solve_jumps_through_pointers(&solver);
    catalog_clear(&solver.destinations);
    g_array_unref(solver.through_pointers);
    return solver.handovers;
}
