#include "comparison/causes.h"

#include "comparison/sampling_error.h"
#include "reports/breakdown.h"
#include "symbols/system_code.h"

struct share {
    double amount, variance;
};

struct node {
    struct change *change;
    bool is_answerable;       /* the user's code */
    bool is_below_answerable; /* or called by it, however indirectly */
    uint64_t own[2];          /* the time that it answers for */
    uint64_t entries[2];      /* its calls, but for direct recursion */
    GPtrArray *arcs[2];       /* to its CALLEEs, and from its CALLERs; NULL for none */
    struct share outgoing;    /* what it has yet to pass to its callers */
};

struct arc {
    struct node *ends[2];
    uint64_t calls[2], time[2];
    const void *last_counted;
};

struct graph {
    struct comparison *comparison;
    struct node *nodes; /* by identity */
    guint count;
    struct catalog arcs;
};

static struct node *node_of(const struct graph *graph, unsigned side,
                            const struct function *function)
{
    return &graph->nodes[change_of(graph->comparison, side, function)->identity->index];
}

static bool is_answerable(const struct change *change)
{
    const struct function *function = change->identity->function;
    if (is_support_function(function))
        return false;
    if (change->calls[OLD] || change->calls[NEW])
        return true;
    return !change->identity->is_in_unchanged_system_library;
}

static struct arc *arc_between(struct graph *graph, struct node *callee, struct node *caller)
{
    struct node *ends[2] = {[CALLEE] = callee, [CALLER] = caller};
    guint known = graph->arcs.values->len;
    struct arc *arc = catalog_intern(&graph->arcs, ends, sizeof ends, sizeof *arc);
    for (unsigned end = 0; end < 2 && graph->arcs.values->len > known; end++) {
        GPtrArray **arcs = &ends[end]->arcs[!end];
        *arcs = *arcs ? *arcs : g_ptr_array_new();
        g_ptr_array_add(*arcs, arc);
    }
    return arc;
}

static void add_stack(struct graph *graph, unsigned side, const struct stack *stack,
                      const GPtrArray *functions, uint64_t amount)
{
    struct node *owner = NULL, *callee = NULL;
    ARRAY_EACH(const struct function, function, functions) {
        struct node *node = node_of(graph, side, function);
        if (!owner && node->is_answerable)
            owner = node;
        if (callee && callee != node) {
            struct arc *arc = arc_between(graph, callee, node);
            arc->time[side] += arc->last_counted == stack ? 0 : amount;
            arc->last_counted = stack;
        }
        callee = node;
    }
    (owner ? owner : node_of(graph, side, functions->pdata[0]))->own[side] += amount;
}

static void add_profile(struct graph *graph, unsigned side)
{
    struct symbolizer *symbolizer = graph->comparison->symbolizers[side];
    const struct profile *profile = symbolizer->profile;
    bool with_inlined = graph->comparison->with_inlined;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    TALLY_EACH(stack, &profile->samples) {
        symbolize_stack(symbolizer, stack, with_inlined, functions);
        add_stack(graph, side, stack, functions, tally_amount(&profile->samples, stack));
    }
    /* Against a profile without calls, every function would seem to be new. */
    if (!graph->comparison->all.calls[!side])
        return;
    TALLY_EACH(call, &profile->calls) {
        const struct function *ends[2];
        find_call_ends(symbolizer, call, with_inlined, ends);
        struct node *callee = node_of(graph, side, ends[CALLEE]);
        struct node *caller = node_of(graph, side, ends[CALLER]);
        if (callee == caller || !are_calls_known(callee->change))
            continue;
        arc_between(graph, callee, caller)->calls[side] += tally_amount(&profile->calls, call);
        callee->entries[side] += tally_amount(&profile->calls, call);
    }
}

/* Nothing is passed to code such as a thread's start, above which there is nobody to answer. */
static void mark_below_answerable(struct graph *graph)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        node->is_below_answerable = node->is_answerable;
        if (node->is_answerable)
            g_ptr_array_add(pending, node);
    }
    while (pending->len) {
        const struct node *node = g_ptr_array_steal_index(pending, pending->len - 1);
        for (guint i = 0; node->arcs[CALLEE] && i < node->arcs[CALLEE]->len; i++) {
            struct node *callee = ((struct arc *)node->arcs[CALLEE]->pdata[i])->ends[CALLEE];
            if (!callee->is_below_answerable)
                g_ptr_array_add(pending, callee);
            callee->is_below_answerable = true;
        }
    }
}

/* Rises and falls are followed separately. `larger` is NEW for the rises, and OLD for the falls. */
static double growth(const uint64_t pair[2], unsigned larger)
{
    return pair[larger] > pair[!larger] ? (double)(pair[larger] - pair[!larger]) : 0;
}

static struct share part_of(struct share share, double fraction)
{
    return (struct share){share.amount * fraction, share.variance * fraction};
}

static void settle(struct node *node, struct share share, unsigned larger)
{
    node->change->explains += larger == NEW ? share.amount : -share.amount;
    node->change->explains_variance += share.variance;
}

/* Splits the growth of a function's own time. The cost of a call is taken from the profile that has
 * more of them, since the other may have no sample at all. */
static void split_own_time(const struct graph *graph, struct node *node, unsigned larger)
{
    struct symbolizer *const *symbolizers = graph->comparison->symbolizers;
    double grown = growth(node->own, larger), more_calls = growth(node->entries, larger);
    if (!grown && (larger == OLD || difference(node->own)))
        return;
    double added = more_calls ? more_calls / (double)node->entries[larger] : 0;
    double variance = sampling_variance(symbolizers[larger]->profile, node->own[larger]);
    node->outgoing =
        (struct share){MIN(added * (double)node->own[larger], grown), added * variance};
    settle(node,
           (struct share){grown - node->outgoing.amount,
                          (1 - added) * (1 - added) * variance +
                              sampling_variance(symbolizers[!larger]->profile, node->own[!larger])},
           larger);
}

/* How much of an arc's growth follows from that of its caller's own calls. */
static double passed_fraction(const struct arc *arc, unsigned larger)
{
    const struct node *caller = arc->ends[CALLER];
    if (!caller->is_answerable)
        return 1;
    double more_calls = growth(caller->entries, larger);
    if (!more_calls || !caller->entries[!larger])
        return more_calls > 0;
    const uint64_t *measure = growth(arc->calls, larger) ? arc->calls : arc->time;
    double expected = (double)measure[!larger] * more_calls / (double)caller->entries[!larger];
    return MIN(expected / growth(measure, larger), 1);
}

static double weight_of(const struct arc *arc, bool by_time, unsigned larger)
{
    return arc->ends[CALLER]->is_below_answerable ? growth(by_time ? arc->time : arc->calls, larger)
                                                  : 0;
}

static double sum_of_weights(const GPtrArray *arcs, bool by_time, unsigned larger)
{
    double sum = 0;
    for (guint i = 0; arcs && i < arcs->len; i++)
        sum += weight_of(arcs->pdata[i], by_time, larger);
    return sum;
}

static void pass_to_callers(struct node *node, unsigned larger, GPtrArray *next)
{
    struct share share = node->outgoing;
    node->outgoing = (struct share){0};
    /* A library's function, such as qsort, may do more in no more calls. */
    bool by_time = !node->is_answerable && sum_of_weights(node->arcs[CALLER], true, larger);
    double sum = sum_of_weights(node->arcs[CALLER], by_time, larger);
    if (!sum) {
        settle(node, share, larger);
        return;
    }
    ARRAY_EACH(const struct arc, arc, node->arcs[CALLER]) {
        double weight = weight_of(arc, by_time, larger);
        if (!weight)
            continue;
        struct node *caller = arc->ends[CALLER];
        double passed = passed_fraction(arc, larger);
        struct share onward = part_of(share, weight / sum * passed);
        settle(caller, part_of(share, weight / sum * (1 - passed)), larger);
        if (onward.amount > 0 && !caller->outgoing.amount)
            g_ptr_array_add(next, caller);
        caller->outgoing.amount += onward.amount;
        caller->outgoing.variance += onward.variance;
    }
}

/* In a recursion a share goes round. It ends where it is once it is tiny, or after many rounds. */
static void follow(const struct graph *graph, unsigned larger)
{
    enum { MAX_ROUNDS = 256, PARTS_OF_A_SAMPLE = 100 };
    double tiny = (double)graph->comparison->symbolizers[NEW]->profile->period / PARTS_OF_A_SAMPLE;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        node->outgoing = (struct share){0};
        split_own_time(graph, node, larger);
        if (node->outgoing.amount > 0)
            g_ptr_array_add(pending, node);
    }
    for (unsigned round = 0; pending->len; round++) {
        g_autoptr(GPtrArray) current = pending;
        pending = g_ptr_array_new();
        ARRAY_EACH(struct node, node, current) {
            if (round < MAX_ROUNDS && node->outgoing.amount > tiny) {
                pass_to_callers(node, larger, pending);
            } else {
                settle(node, node->outgoing, larger);
                node->outgoing = (struct share){0};
            }
        }
    }
}

void find_causes(struct comparison *comparison)
{
    struct graph graph = {comparison, .count = comparison->pairing.identities->len};
    graph.nodes = g_new0(struct node, graph.count);
    catalog_init(&graph.arcs);
    for (guint i = 0; i < graph.count; i++) {
        graph.nodes[i].change = &comparison->by_identity[i];
        graph.nodes[i].is_answerable = is_answerable(graph.nodes[i].change);
    }
    add_profile(&graph, OLD);
    add_profile(&graph, NEW);
    mark_below_answerable(&graph);
    follow(&graph, NEW);
    follow(&graph, OLD);

    struct change *all = &comparison->all;
    all->explains = difference(all->self);
    for (unsigned side = OLD; side <= NEW; side++)
        all->explains_variance +=
            sampling_variance(comparison->symbolizers[side]->profile, all->self[side]);
    for (guint i = 0; i < graph.count; i++) {
        g_clear_pointer(&graph.nodes[i].arcs[CALLEE], g_ptr_array_unref);
        g_clear_pointer(&graph.nodes[i].arcs[CALLER], g_ptr_array_unref);
    }
    catalog_clear(&graph.arcs);
    g_free(graph.nodes);
}
