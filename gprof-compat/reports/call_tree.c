#include "reports/call_tree.h"

#include "symbols/uncounted.h"

struct node {
    struct {
        const struct node *parent;
        const struct function *function;
    } key;
    uint64_t self, total;
    GPtrArray *rows_below; /* of its children that are large enough */
};

/* With no caller, all the calls that the callee got. */
struct arc {
    const struct function *ends[2];
    uint64_t calls;
};

static struct node *node_in(struct catalog *nodes, const struct node *parent,
                            const struct function *function)
{
    struct node wanted = {.key = {parent, function}};
    return catalog_intern(nodes, &wanted, sizeof wanted.key, sizeof wanted);
}

static struct arc *arc_in(struct catalog *arcs, const struct function *callee,
                          const struct function *caller)
{
    struct arc wanted = {.ends = {[CALLEE] = callee, [CALLER] = caller}};
    return catalog_intern(arcs, &wanted, sizeof wanted.ends, sizeof wanted);
}

static void add_stack(struct catalog *nodes, struct tree_options options,
                      const GPtrArray *functions, uint64_t amount)
{
    struct node *root = node_in(nodes, NULL, NULL), *node = root;
    for (guint step = 0; step < functions->len; step++) {
        guint at = options.shape == TOP_DOWN ? functions->len - 1 - step : step;
        const struct function *function = functions->pdata[at];
        if (node == root && options.roots && !g_hash_table_contains(options.roots, function))
            continue;
        if (function != node->key.function) {
            node = node_in(nodes, node, function);
            node->total += amount;
        }
        node->self += at == 0 ? amount : 0;
    }
}

static void add_calls(struct catalog *arcs, struct symbolizer *symbolizer, bool with_inlined)
{
    TALLY_EACH(call, &symbolizer->profile->calls) {
        uint64_t count = tally_amount(&symbolizer->profile->calls, call);
        const struct function *ends[2];
        find_call_ends(symbolizer, call, with_inlined, ends);
        arc_in(arcs, ends[CALLEE], ends[CALLER])->calls += count;
        arc_in(arcs, ends[CALLEE], NULL)->calls += count;
    }
}

/* A row that knows its node. */
struct branch {
    struct row row;
    const struct node *node;
};

static void add_branch(struct symbolizer *symbolizer, struct catalog *arcs, enum shape shape,
                       const struct node *node)
{
    struct node *parent = (struct node *)node->key.parent;
    const struct function *own = node->key.function, *above = parent->key.function;
    bool is_callee = shape == TOP_DOWN || !above;
    const struct arc *arc = is_callee ? arc_in(arcs, own, above) : arc_in(arcs, above, own);
    struct branch *branch = g_new(struct branch, 1);
    *branch = (struct branch){
        {.key.function = own,
         .self = node->self,
         .total = node->total,
         .calls = arc->calls,
         .has_unknown_calls = calls_are_unknown(symbolizer, arc->ends[CALLEE])},
        node,
    };
    if (!parent->rows_below)
        parent->rows_below = g_ptr_array_new();
    g_ptr_array_add(parent->rows_below, branch);
}

/* Puts a node's children on a stack, so that the largest is taken off first. */
static void push_children(GPtrArray *pending, const struct node *node, unsigned depth)
{
    g_autoptr(GPtrArray) children = node->rows_below;
    if (!children)
        return;
    sort_rows(children, SORT_TOTAL);
    for (guint i = children->len; i-- > 0;) {
        ((struct row *)children->pdata[i])->depth = depth;
        g_ptr_array_add(pending, children->pdata[i]);
    }
}

GPtrArray *grow_tree(struct symbolizer *symbolizer, struct tree_options options)
{
    const struct tally *samples = &symbolizer->profile->samples;
    struct catalog nodes, arcs;
    catalog_init(&nodes);
    catalog_init(&arcs);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    TALLY_EACH(stack, samples) {
        symbolize_stack(symbolizer, stack, options.with_inlined, functions);
        add_stack(&nodes, options, functions, tally_amount(samples, stack));
    }
    add_calls(&arcs, symbolizer, options.with_inlined);
    CATALOG_EACH(const struct node, node, &nodes) {
        if (node->key.parent &&
            100 * (double)node->total >= options.least_percent * (double)samples->total)
            add_branch(symbolizer, &arcs, options.shape, node);
    }

    GPtrArray *rows = g_ptr_array_new();
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    push_children(pending, node_in(&nodes, NULL, NULL), 0);
    while (pending->len) {
        struct branch *branch = g_ptr_array_steal_index(pending, pending->len - 1);
        g_ptr_array_add(rows, &branch->row);
        push_children(pending, branch->node, branch->row.depth + 1);
    }
    catalog_clear(&nodes);
    catalog_clear(&arcs);
    return rows;
}
