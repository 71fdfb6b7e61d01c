#include "exports/flame/tables.h"

#include "symbols/uncounted.h"

/* The reading of one profile. */
struct reading {
    struct page_tables *tables;
    const struct page_request *request;
    struct symbolizer *symbolizer;
    bool is_old;
    GHashTable *identities; /* struct function to struct identity, in a comparison */
    GHashTable *functions;  /* struct function to struct page_function */
    GHashTable *sites;      /* struct location to struct page_site */
};

static int32_t row_of(const void *value)
{
    return value ? (int32_t)catalog_index(value) : NO_ROW;
}

/* Only the new profile's source is shown. */
static int32_t file_row(struct reading *reading, const char *path)
{
    if (!path || reading->is_old)
        return NO_ROW;
    return row_of(catalog_intern(&reading->tables->files, &path, sizeof path, sizeof path));
}

static void note_changes(const struct reading *reading, const struct function *function,
                         struct page_function *entry)
{
    for (enum page_time time = 0; time < PAGE_TIMES; time++) {
        const struct comparison *comparison = reading->tables->comparisons[time];
        const struct change *change =
            comparison ? change_of(comparison, reading->is_old ? OLD : NEW, function) : NULL;
        if (!change)
            continue;
        entry->changes[time] = change;
        for (unsigned side = OLD; side <= NEW; side++)
            entry->is_uncounted[side] |= change->has_unknown_calls[side];
    }
}

static struct page_function *function_entry(struct reading *reading,
                                            const struct function *function)
{
    struct page_function *entry = g_hash_table_lookup(reading->functions, function);
    if (entry)
        return entry;
    const struct identity *identity =
        reading->identities ? g_hash_table_lookup(reading->identities, function) : NULL;
    const void *key = identity ? (const void *)identity : function;
    entry = catalog_intern(&reading->tables->functions, &key, sizeof key, sizeof *entry);
    g_hash_table_insert(reading->functions, (void *)function, entry);
    if (!entry->function) {
        struct frame beginning =
            reading->is_old ? (struct frame){0} : function_declaration(function);
        entry->function = identity ? identity->function : function;
        entry->file = file_row(reading, beginning.file);
        entry->line = (int32_t)beginning.line;
    }
    entry->is_uncounted[reading->is_old ? OLD : NEW] |=
        calls_are_unknown(reading->symbolizer, function);
    note_changes(reading, function, entry);
    return entry;
}

static int32_t function_row(struct reading *reading, const struct function *function,
                            bool is_inlined)
{
    struct page_function *entry = function_entry(reading, function);
    entry->has_own_code |= !is_inlined;
    return row_of(entry);
}

/* The innermost site at a location. */
static int32_t site_row(struct reading *reading, const struct location *location)
{
    struct page_site *site = g_hash_table_lookup(reading->sites, location);
    if (site)
        return row_of(site);
    const GArray *frames = symbolize_frames(reading->symbolizer, location);
    guint innermost = reading->request->holds_inlined ? 0 : frames->len - 1;
    for (guint i = frames->len; i-- > innermost;) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        struct page_site wanted = {.function = function_row(reading, frame->function, site != NULL),
                                   .file = file_row(reading, frame->file),
                                   .outer = row_of(site)};
        wanted.line = wanted.file == NO_ROW ? 0 : (int32_t)frame->line;
        site = catalog_intern(&reading->tables->sites, &wanted, sizeof wanted, sizeof wanted);
    }
    g_hash_table_insert(reading->sites, (void *)location, site);
    return row_of(site);
}

static int32_t labels_row(struct reading *reading, const struct labels *labels)
{
    struct page_labels *entry =
        catalog_intern(&reading->tables->labels, &labels, sizeof(void *), sizeof *entry);
    entry->is_old = reading->is_old;
    return row_of(entry);
}

static void add_sample(struct reading *reading, const struct stack *stack, uint64_t amount)
{
    int32_t node = NO_ROW;
    for (size_t i = stack->depth; i-- > 0;) {
        struct page_node child = {node, site_row(reading, stack->frames[i])};
        node = row_of(catalog_intern(&reading->tables->nodes, &child, sizeof child, sizeof child));
    }
    struct page_sample wanted = {.key = {labels_row(reading, stack->labels), node}};
    struct page_sample *sample =
        catalog_intern(&reading->tables->samples, &wanted, sizeof wanted.key, sizeof wanted);
    sample->amount += amount;
}

static void add_call(struct reading *reading, const struct stack *ends, uint64_t count)
{
    struct symbolizer *symbolizer = reading->symbolizer;
    const struct function *callee =
        symbolize_function(symbolizer, symbolize_call_end(symbolizer, ends, CALLEE));
    struct page_call wanted = {0};
    wanted.key.labels = labels_row(reading, ends->labels);
    wanted.key.site = site_row(reading, symbolize_call_end(symbolizer, ends, CALLER));
    wanted.key.callee = function_row(reading, callee, false);
    struct page_call *call =
        catalog_intern(&reading->tables->calls, &wanted, sizeof wanted.key, sizeof wanted);
    call->count += count;
}

static void add_profile(struct page_tables *tables, const struct page_request *request, bool is_old,
                        GHashTable *identities)
{
    struct symbolizer *symbolizer = is_old ? request->old.symbolizer : request->run.symbolizer;
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    struct reading reading = {tables, request, symbolizer, is_old, identities, functions, sites};
    const struct profile *profile = symbolizer->profile;
    TALLY_EACH(stack, &profile->samples) {
        add_sample(&reading, stack, tally_amount(&profile->samples, stack));
    }
    TALLY_EACH(call, &profile->calls) {
        add_call(&reading, call, tally_amount(&profile->calls, call));
    }
    g_autoptr(GList) uncounted = g_hash_table_get_keys(uncounted_functions(symbolizer));
    for (const GList *item = uncounted; item; item = item->next)
        function_row(&reading, item->data, false);
}

static void for_each_table(struct page_tables *tables, void (*apply)(struct catalog *table))
{
    struct catalog *all[] = {&tables->files, &tables->functions, &tables->labels, &tables->sites,
                             &tables->nodes, &tables->samples,   &tables->calls};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        apply(all[i]);
}

static struct comparison *compare_by_cause(struct symbolizer *const symbolizers[2])
{
    struct comparison *comparison = compare_profiles(symbolizers, false);
    sort_changes(comparison, BY_CAUSE);
    return comparison;
}

void page_tables_fill(struct page_tables *tables, const struct page_request *request)
{
    *tables = (struct page_tables){0};
    for_each_table(tables, catalog_init);
    struct symbolizer *symbolizers[] = {
        [OLD] = request->old.symbolizer, [NEW] = request->run.symbolizer};
    struct pairing pairing = {0};
    if (symbolizers[OLD])
        tables->comparisons[PAGE_CPU] = compare_by_cause(symbolizers);
    profile_measure_wall(symbolizers[NEW]->profile, 0);
    if (symbolizers[OLD]) {
        profile_measure_wall(symbolizers[OLD]->profile, 0);
        if (symbolizers[OLD]->profile->has_waits && symbolizers[NEW]->profile->has_waits)
            tables->comparisons[PAGE_ELAPSED] = compare_by_cause(symbolizers);
        pairing = pair_functions(symbolizers, request->holds_inlined);
    }
    add_profile(tables, request, false, pairing.identity_of[NEW]);
    if (symbolizers[OLD])
        add_profile(tables, request, true, pairing.identity_of[OLD]);
}

void page_tables_clear(struct page_tables *tables)
{
    for_each_table(tables, catalog_clear);
}
