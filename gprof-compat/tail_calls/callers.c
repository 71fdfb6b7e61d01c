/* Groups arcs by call instruction, and rewrites those that came by a jump. */
#include "tail_calls/tail_calls.h"

#include <elf.h>

#include "tail_calls/handover.h"

struct site {
    const struct location *location;
    GPtrArray *targets; /* the functions that are called there */
    bool is_open;       /* others may be too */
    bool is_rounded;    /* it stands for all calls in a stretch of code */
    bool has_strangers; /* arcs to others than the one target */
};

/* The arcs of one site that have the same labels. */
struct group {
    struct {
        const struct site *site;
        const struct labels *labels;
    } key;
    GPtrArray *calls;
};

struct restorer {
    struct symbolizer *symbolizer;
    struct catalog sites, groups;
    uint64_t rounding; /* of return addresses, or 0 */
    struct jump_graph graph;
    struct tally moved;
    uint64_t *kept; /* by arc */
};

static const struct function *function_at_end(struct symbolizer *symbolizer,
                                              const struct stack *call, unsigned end)
{
    return symbolize_function(symbolizer, symbolize_call_end(symbolizer, call, end));
}

/* glibc rounds return addresses down to twice the size of a pointer. */
static uint64_t find_rounding(struct symbolizer *symbolizer)
{
    const struct profile *profile = symbolizer->profile;
    if (profile->kind != PROFILE_GMON)
        return 0;
    uint64_t step = UINT64_C(2) * profile->layout.pointer_size;
    int64_t majority = 0;
    TALLY_EACH(call, &profile->calls) {
        if (symbolize_call_end(symbolizer, call, CALLER) == call->frames[CALLER])
            majority += (call->frames[CALLER]->key.address + 1) % step == 0 ? 1 : -1;
    }
    return majority > 0 ? step : 0;
}

static void read_site(struct restorer *restorer, struct site *site, const struct function *callee)
{
    struct symbolizer *symbolizer = restorer->symbolizer;
    site->targets = g_ptr_array_new();
    site->is_open = true;
    struct binary *binary = modules_binary(symbolizer->modules, site->location->key.mapping);
    if (!binary)
        return;
    uint64_t written = modules_address(symbolizer->modules, site->location) + 1;
    site->is_rounded = restorer->rounding && written % restorer->rounding == 0;
    /* SPARC's hooks take the address of the call, which returns past its delay slot. */
    if (binary->machine == EM_SPARCV9)
        written += LONGEST_CALL;
    /* The runtime may write one less than the return address, and Thumb code has one more. */
    uint64_t first = written - (written & (binary->machine == EM_ARM));
    uint64_t last = written + (site->is_rounded ? restorer->rounding - 1
                                                : symbolizer->profile->kind == PROFILE_GMON);
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(struct target));
    bool has_unknown = find_called(binary, first, last, targets);
    for (guint i = 0; i < targets->len; i++) {
        struct target target = g_array_index(targets, struct target, i);
        const struct function *function = g_strcmp0(target.import, callee->symbol) == 0
                                              ? callee
                                              : target_function(symbolizer, target, callee->binary);
        if (function && !g_ptr_array_find(site->targets, function, NULL))
            g_ptr_array_add(site->targets, (void *)function);
    }
    site->is_open = site->is_rounded ? has_unknown || !site->targets->len : site->targets->len != 1;
}

static void find_groups(struct restorer *restorer)
{
    const struct tally *calls = &restorer->symbolizer->profile->calls;
    struct site **sites = g_new(struct site *, calls->stacks.values->len);
    TALLY_EACH(call, calls) {
        struct site *site =
            catalog_intern(&restorer->sites, &call->frames[CALLER], sizeof(void *), sizeof *site);
        const struct function *callee = function_at_end(restorer->symbolizer, call, CALLEE);
        if (!site->targets)
            read_site(restorer, site, callee);
        site->has_strangers |= site->targets->len != 1 || site->targets->pdata[0] != callee;
        sites[catalog_index(call)] = site;
    }
    TALLY_EACH(call, calls) {
        struct group wanted = {.key = {sites[catalog_index(call)], call->labels}};
        if (!wanted.key.site->has_strangers)
            continue;
        struct group *group =
            catalog_intern(&restorer->groups, &wanted, sizeof wanted.key, sizeof wanted);
        if (!group->calls)
            group->calls = g_ptr_array_new();
        g_ptr_array_add(group->calls, (void *)call);
    }
    g_free(sites);
}

/* It matters where functions jump in a circle: a call outside any loop runs at most as often as the
 * function that holds it. */
static uint64_t most_runs(struct restorer *restorer, const struct group *group)
{
    struct symbolizer *symbolizer = restorer->symbolizer;
    const struct function *holder = function_at_end(symbolizer, group->calls->pdata[0], CALLER);
    uint64_t entries = entries_of(&restorer->graph, holder);
    bool is_bound =
        entries && holder->binary && !group->key.site->is_open && !group->key.site->is_rounded &&
        !may_repeat(holder, modules_address(symbolizer->modules, group->key.site->location));
    return is_bound ? entries : UINT64_MAX;
}

/* One for each call, in their order, and then one for each target that is not counted. */
static GArray *arrivals_of(struct restorer *restorer, const struct group *group)
{
    const struct site *site = group->key.site;
    GArray *arrivals = g_array_new(FALSE, FALSE, sizeof(struct arrival));
    uint64_t total = 0;
    ARRAY_EACH(const struct stack, call, group->calls) {
        struct arrival arrival = {function_at_end(restorer->symbolizer, call, CALLEE),
                                  .count = restorer->kept[catalog_index(call)]};
        arrival.is_target = g_ptr_array_find(site->targets, arrival.function, NULL);
        arrival.most_called = arrival.is_target || site->is_open ? most_runs(restorer, group) : 0;
        arrival.unspent = arrival.count;
        total += arrival.count;
        g_array_append_val(arrivals, arrival);
    }
    ARRAY_EACH(const struct function, target, site->targets) {
        struct arrival arrival = {target, .is_uncounted = true, .unspent = total};
        if (!entries_of(&restorer->graph, target))
            g_array_append_val(arrivals, arrival);
    }
    return arrivals;
}

static void move(struct restorer *restorer, const struct stack *call, const struct location *site,
                 uint64_t count)
{
    const struct location *frames[] = {[CALLEE] = call->frames[CALLEE], [CALLER] = site};
    tally_add(&restorer->moved, call->labels, frames, G_N_ELEMENTS(frames), count);
    restorer->kept[catalog_index(call)] -= count;
}

/* No jump that was found explains these, but they did come by way of the target. */
static void move_unexplained(struct restorer *restorer, const struct group *group,
                             const GArray *arrivals)
{
    const struct function *target = group->key.site->targets->pdata[0];
    if (!entries_of(&restorer->graph, target))
        return;
    const struct location *start = location_in(restorer->symbolizer, target->binary, target->start);
    for (guint i = 0; start && i < group->calls->len; i++) {
        const struct arrival *arrival = &g_array_index(arrivals, struct arrival, i);
        if (!arrival->is_target)
            move(restorer, group->calls->pdata[i], start, arrival->count);
    }
}

static void restore_group(struct restorer *restorer, const struct group *group)
{
    bool is_open = group->key.site->is_open;
    g_autoptr(GArray) arrivals = arrivals_of(restorer, group);
    g_autoptr(GArray) handovers = find_handovers(&restorer->graph, arrivals, is_open);
    for (guint i = 0; i < handovers->len; i++) {
        const struct handover *handover = &g_array_index(handovers, struct handover, i);
        const struct jump *jump = handover->jump;
        const struct location *site =
            location_in(restorer->symbolizer, jump->from->binary, jump->address);
        /* A jump that has arcs shows that this was done before. */
        if (site && !(is_open && catalog_find(&restorer->sites, &site, sizeof(void *))))
            move(restorer, group->calls->pdata[handover->arrival], site, handover->count);
    }
    if (!is_open && !group->key.site->is_rounded)
        move_unexplained(restorer, group, arrivals);
}

static void restore_groups(struct restorer *restorer)
{
    struct profile *profile = restorer->symbolizer->profile;
    struct tally *calls = &profile->calls;
    g_autofree uint64_t *kept = g_memdup2(calls->amounts->data, calls->amounts->len * sizeof *kept);
    restorer->kept = kept;
    tally_init(&restorer->moved);
    jump_graph_init(&restorer->graph, restorer->symbolizer);
    CATALOG_EACH(struct group, group, &restorer->groups) {
        restore_group(restorer, group);
        g_ptr_array_unref(group->calls);
    }
    jump_graph_clear(&restorer->graph);
    if (restorer->moved.total) {
        TALLY_EACH(call, calls) {
            tally_add(&restorer->moved, call->labels, call->frames, call->depth,
                      kept[catalog_index(call)]);
        }
        struct tally recorded = *calls;
        *calls = restorer->moved;
        restorer->moved = recorded;
        profile->gprof_can_sum = false;
    }
    tally_clear(&restorer->moved);
    restorer->kept = NULL;
}

void restore_tail_callers(struct symbolizer *symbolizer)
{
    struct restorer restorer = {symbolizer, .rounding = find_rounding(symbolizer)};
    catalog_init(&restorer.sites);
    catalog_init(&restorer.groups);
    find_groups(&restorer);
    if (restorer.groups.values->len)
        restore_groups(&restorer);
    CATALOG_EACH(struct site, site, &restorer.sites) {
        g_ptr_array_unref(site->targets);
    }
    catalog_clear(&restorer.sites);
    catalog_clear(&restorer.groups);
}
