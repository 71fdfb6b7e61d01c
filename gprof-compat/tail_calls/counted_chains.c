#include "tail_calls/counted_chains.h"

enum { RARE_IS_ONE_IN = 100 };

struct site {
    const struct location *location;
    GPtrArray *calls;
    bool is_solved;
};

/* Over all labels. */
struct arc {
    struct {
        const struct site *site;
        const struct function *callee;
    } key;
    uint64_t count;
    const struct jump *usual_jump;
};

static void index_sites(struct counted_chains *chains)
{
    catalog_init(&chains->sites);
    catalog_init(&chains->arcs);
    jump_graph_init(&chains->graph, chains->symbolizer);
    TALLY_EACH(call, &chains->symbolizer->profile->calls) {
        struct site *site =
            catalog_intern(&chains->sites, &call->frames[CALLER], sizeof(void *), sizeof *site);
        if (!site->calls)
            site->calls = g_ptr_array_new();
        g_ptr_array_add(site->calls, (void *)call);
    }
}

void counted_chains_clear(struct counted_chains *chains)
{
    if (!chains->sites.values)
        return;
    CATALOG_EACH(struct site, site, &chains->sites) {
        g_ptr_array_unref(site->calls);
    }
    jump_graph_clear(&chains->graph);
    catalog_clear(&chains->sites);
    catalog_clear(&chains->arcs);
}

static struct arc *arc_of(struct counted_chains *chains, const struct site *site,
                          const struct function *callee)
{
    struct arc wanted = {.key = {site, callee}};
    return catalog_intern(&chains->arcs, &wanted, sizeof wanted.key, sizeof wanted);
}

static GArray *arrivals_at(struct counted_chains *chains, const struct site *site)
{
    GArray *arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
    guint known = chains->arcs.values->len;
    ARRAY_EACH(const struct stack, call, site->calls) {
        struct arrival first = {symbolize_function(chains->symbolizer, call->frames[CALLEE]),
                                .most_called = UINT64_MAX};
        struct arc *arc = arc_of(chains, site, first.function);
        arc->count += tally_amount(&chains->symbolizer->profile->calls, call);
        guint index = catalog_index(arc) - known;
        if (index == arrivals->len)
            g_array_append_val(arrivals, first);
        struct arrival *arrival = &g_array_index(arrivals, struct arrival, index);
        arrival->unspent = arrival->count = arc->count;
    }
    return arrivals;
}

static void solve(struct counted_chains *chains, struct site *site)
{
    g_autoptr(GArray) arrivals = arrivals_at(chains, site);
    g_autoptr(GArray) handovers = find_handovers(&chains->graph, arrivals, true);
    for (guint i = 0; i < handovers->len; i++) {
        const struct handover *handover = &g_array_index(handovers, struct handover, i);
        const struct arrival *arrival = &g_array_index(arrivals, struct arrival, handover->arrival);
        struct arc *arc = arc_of(chains, site, arrival->function);
        if (!arrival->count && arc->count - handover->count <= arc->count / RARE_IS_ONE_IN)
            arc->usual_jump = handover->jump;
    }
    site->is_solved = true;
}

const struct location *usual_jump_into(struct counted_chains *chains, const struct location *site,
                                       const struct function *callee)
{
    /* Whatever stores lines has restored the frames first. */
    if (stored_has_lines(site->stored))
        return NULL;
    if (!chains->sites.values)
        index_sites(chains);
    struct site *counted = catalog_find(&chains->sites, &site, sizeof(void *));
    if (!counted || counted->calls->len < 2)
        return NULL;
    if (!counted->is_solved)
        solve(chains, counted);
    const struct jump *jump = arc_of(chains, counted, callee)->usual_jump;
    const struct location *frame =
        jump ? location_in(chains->symbolizer, jump->from->binary, jump->address) : NULL;
    /* A jump that has arcs shows that calls were moved before, so the rest did not come by it. */
    return frame && !catalog_find(&chains->sites, &frame, sizeof(void *)) ? frame : NULL;
}
