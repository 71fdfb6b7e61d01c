/* A frame goes in only if every chain of jumps from the call to the next frame passes it. */
#include "tail_calls/tail_calls.h"

#include <elf.h>

#include "tail_calls/counted_chains.h"

enum { MOST_FUNCTIONS_SEARCHED = 32, LONGEST_CHAIN = 8 };

/* What lies between a frame and the function that it seems to call. */
struct gap {
    struct {
        const struct location *site;
        const struct function *callee;
    } key;
    bool is_known;
    unsigned length;
    const struct location *frames[LONGEST_CHAIN]; /* outermost first */
};

struct filler {
    struct symbolizer *symbolizer;
    struct catalog gaps;
    struct counted_chains chains;
};

struct search {
    struct symbolizer *symbolizer;
    const struct function *callee;
    bool trusts_pointers; /* to lead to the callee */
};

static const struct function *destination_of(const struct search *search, const struct jump *jump)
{
    const struct function *function =
        target_function(search->symbolizer, jump->target, search->callee->binary);
    return function || !search->trusts_pointers ? function : search->callee;
}

/* Without coming back to `avoided`. A search that is cut short counts as a success. */
static bool reaches_callee(const struct search *search, const struct function *first,
                           const struct function *avoided)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, (void *)first);
    ARRAY_EACH(const struct function, function, reached) {
        if (function == search->callee || reached->len > MOST_FUNCTIONS_SEARCHED)
            return true;
        const GArray *jumps = exits_of(function)->jumps;
        for (guint i = 0; i < jumps->len; i++) {
            const struct function *next =
                destination_of(search, &g_array_index(jumps, struct jump, i));
            if (next && next != avoided && !g_ptr_array_find(reached, next, NULL))
                g_ptr_array_add(reached, (void *)next);
        }
    }
    return false;
}

/* A jump that leads on to the callee, or NULL. `next` is NULL unless no other does. */
static const struct jump *find_way_on(const struct search *search, const struct function *function,
                                      const struct function **next)
{
    const GArray *jumps = exits_of(function)->jumps;
    const struct jump *way = NULL;
    *next = NULL;
    for (guint i = 0; i < jumps->len; i++) {
        if (destination_of(search, &g_array_index(jumps, struct jump, i)) == search->callee)
            return &g_array_index(jumps, struct jump, i);
    }
    for (guint i = 0; i < jumps->len; i++) {
        const struct jump *jump = &g_array_index(jumps, struct jump, i);
        const struct function *destination = destination_of(search, jump);
        if (!destination || !reaches_callee(search, destination, function))
            continue;
        *next = way ? NULL : destination;
        if (way)
            break;
        way = jump;
    }
    return way;
}

static void follow_chain(const struct search *search, const struct function *function,
                         struct gap *gap)
{
    while (function && gap->length < LONGEST_CHAIN) {
        const struct jump *jump = find_way_on(search, function, &function);
        const struct location *frame =
            jump ? location_in(search->symbolizer, jump->from->binary, jump->address) : NULL;
        if (!frame)
            return;
        gap->frames[gap->length++] = frame;
    }
}

/* Goes outward from the callee. */
static void follow_counts(struct filler *filler, struct gap *gap)
{
    const struct function *function = gap->key.callee;
    while (gap->length < LONGEST_CHAIN) {
        const struct location *frame = usual_jump_into(&filler->chains, gap->key.site, function);
        if (!frame)
            return;
        for (unsigned i = gap->length++; i; i--)
            gap->frames[i] = gap->frames[i - 1];
        gap->frames[0] = frame;
        function = symbolize_function(filler->symbolizer, frame);
    }
}

static void fill_gap(struct filler *filler, struct gap *gap)
{
    struct symbolizer *symbolizer = filler->symbolizer;
    const struct function *callee = gap->key.callee;
    struct binary *binary = modules_binary(symbolizer->modules, gap->key.site->key.mapping);
    if (!binary || !callee->binary)
        return;
    uint64_t return_address = modules_address(symbolizer->modules, gap->key.site) + 1;
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(struct target));
    find_called(binary, return_address - (return_address & (binary->machine == EM_ARM)),
                return_address, targets);
    if (targets->len != 1) {
        follow_counts(filler, gap);
        return;
    }
    struct target target = g_array_index(targets, struct target, 0);
    if (target.function == callee || g_strcmp0(target.import, callee->symbol) == 0 ||
        is_glue(callee))
        return;
    const struct function *called = target_function(symbolizer, target, callee->binary);
    if (!called || called == callee)
        return;
    struct search search = {symbolizer, callee, false};
    follow_chain(&search, called, gap);
    search.trusts_pointers = true;
    if (!gap->length)
        follow_chain(&search, called, gap);
}

static const struct gap *gap_between(struct filler *filler, const struct location *site,
                                     const struct location *inner)
{
    struct gap wanted = {.key = {site, symbolize_function(filler->symbolizer, inner)}};
    struct gap *gap = catalog_intern(&filler->gaps, &wanted, sizeof wanted.key, sizeof wanted);
    if (!gap->is_known)
        fill_gap(filler, gap);
    gap->is_known = true;
    return gap;
}

/* Returns the new depth. */
static size_t fill_stack(struct filler *filler, const struct stack *stack,
                         const struct location *frames[MAX_STACK_DEPTH])
{
    size_t depth = 1, spare = MAX_STACK_DEPTH - stack->depth;
    frames[0] = stack->frames[0];
    for (size_t i = 1; i < stack->depth; i++) {
        const struct gap *gap = gap_between(filler, stack->frames[i], stack->frames[i - 1]);
        for (unsigned left = gap->length <= spare ? gap->length : 0; left; left--, spare--)
            frames[depth++] = gap->frames[left - 1];
        frames[depth++] = stack->frames[i];
    }
    return depth;
}

static void fill_tally(struct filler *filler, struct tally *tally)
{
    const struct location *frames[MAX_STACK_DEPTH];
    bool has_gaps = false;
    TALLY_EACH(stack, tally) {
        if ((has_gaps = fill_stack(filler, stack, frames) > stack->depth))
            break;
    }
    if (!has_gaps)
        return;
    struct tally filled;
    tally_init(&filled);
    TALLY_EACH(stack, tally) {
        size_t depth = fill_stack(filler, stack, frames);
        tally_add(&filled, stack->labels, frames, depth, tally_amount(tally, stack));
    }
    tally_replace(tally, &filled);
}

void restore_tail_frames(struct symbolizer *symbolizer)
{
    if (symbolizer->profile->kind != PROFILE_FULL)
        return;
    struct filler filler = {symbolizer, .chains = {.symbolizer = symbolizer}};
    catalog_init(&filler.gaps);
    fill_tally(&filler, &symbolizer->profile->samples);
    fill_tally(&filler, &symbolizer->profile->waits);
    counted_chains_clear(&filler.chains);
    catalog_clear(&filler.gaps);
}
