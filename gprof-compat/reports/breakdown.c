#include "reports/breakdown.h"

#include "model/labels.h"
#include "model/waits.h"
#include "support/intern.h"
#include "support/order.h"
#include "symbols/uncounted.h"

const char *const GROUPING_NAMES[] = {"function", "line",    "file", "module", "thread",
                                      "region",   "process", "wait", NULL};
const char *const SORTING_NAMES[] = {"self", "total", "calls", "per-call", NULL};

struct breakdown {
    struct symbolizer *symbolizer;
    struct breakdown_options options;
    struct catalog *rows;
    GPtrArray *found; /* the rows of the stack in hand, innermost first */
};

static struct row *row_for(struct catalog *rows, const struct function *function, const char *text,
                           size_t number)
{
    struct row wanted = {.key = {function, text, number, NULL}};
    return catalog_intern(rows, &wanted, sizeof wanted.key, sizeof wanted);
}

static void found(struct breakdown *breakdown, const struct function *function, const char *text,
                  size_t number)
{
    g_ptr_array_add(breakdown->found, row_for(breakdown->rows, function, text, number));
}

static void find_file_rows(struct breakdown *breakdown, const struct location *location,
                           bool with_inlined)
{
    const GArray *frames = symbolize_frames(breakdown->symbolizer, location);
    for (guint i = with_inlined ? 0 : frames->len - 1; i < frames->len; i++) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        const char *module = frame->function->module;
        const char *name = *module ? module : frame->function->symbol;
        g_autofree char *unknown =
            frame->file ? NULL : g_strdup_printf(*name == '[' ? "%s" : "[%s]", name);
        found(breakdown, NULL, frame->file ? frame->file : intern(unknown), 0);
    }
}

static void find_code_rows(struct breakdown *breakdown, const struct location *location,
                           bool with_inlined)
{
    struct symbolizer *symbolizer = breakdown->symbolizer;
    bool by_line = breakdown->options.by == BY_LINE;
    if (breakdown->options.by == BY_MODULE) {
        const char *module = modules_name(symbolizer->modules, location->key.mapping);
        found(breakdown, NULL, location->key.marker ? location->key.marker : module, 0);
    } else if (breakdown->options.by == BY_FILE) {
        find_file_rows(breakdown, location, with_inlined);
    } else if (by_line || with_inlined) {
        const GArray *frames = symbolize_frames(symbolizer, location);
        for (guint i = 0; i < frames->len; i++) {
            const struct frame *frame = &g_array_index(frames, struct frame, i);
            found(breakdown, frame->function, by_line ? frame->file : NULL,
                  by_line ? frame->line : 0);
        }
    } else {
        found(breakdown, symbolize_function(symbolizer, location), NULL, 0);
    }
}

static void find_region_rows(struct breakdown *breakdown, const char *path)
{
    if (!path)
        found(breakdown, NULL, "[no region]", 0);
    for (size_t end = 0; path; end++) {
        end = region_path_next_separator(path, end);
        g_autofree char *enclosing = g_strndup(path, end);
        g_ptr_array_insert(breakdown->found, 0,
                           row_for(breakdown->rows, NULL, intern(enclosing), 0));
        if (!path[end])
            break;
    }
}

/* A region that only waited has no sample, and gets its row here. */
static void add_timings(const struct profile *profile, struct catalog *rows)
{
    g_autoptr(GHashTable) timings = timings_by_path(&profile->timings);
    GHashTableIter each;
    g_hash_table_iter_init(&each, timings);
    for (void *path, *timing; g_hash_table_iter_next(&each, &path, &timing);)
        row_for(rows, NULL, path, 0)->timing = *(const struct timing *)timing;
}

/* NULL gives the row of the rest. */
static struct row *process_row(struct catalog *rows, const struct process *process)
{
    if (!process_is_identified(process))
        return row_for(rows, NULL, intern("[other processes]"), 0);
    const char *command = process->key.command ? process->key.command : intern("[unnamed]");
    struct row wanted = {.key = {.text = command, .process = process}};
    return catalog_intern(rows, &wanted, sizeof wanted.key, sizeof wanted);
}

/* Processes whose stacks were summed take their parts out of the rest. */
static void split_summed_processes(const struct profile *profile, struct catalog *rows)
{
    struct row *rest = process_row(rows, NULL);
    CATALOG_EACH(const struct process, process, &profile->processes) {
        if (!process_is_identified(process) || !(process->summed_time || process->summed_calls))
            continue;
        uint64_t time = MIN(process->summed_time, rest->self);
        uint64_t calls = MIN(process->summed_calls, rest->calls);
        struct row *row = process_row(rows, process);
        row->total = row->self += time;
        row->calls += calls;
        rest->total = rest->self -= time;
        rest->calls -= calls;
    }
    if (!rest->self && !rest->calls)
        g_ptr_array_remove(rows->values, rest);
}

/* Returns false if the grouping does not go by labels. */
static bool find_label_rows(struct breakdown *breakdown, const struct labels *labels)
{
    g_ptr_array_set_size(breakdown->found, 0);
    if (breakdown->options.by == BY_THREAD)
        found(breakdown, NULL, labels_thread(labels), labels->thread_id);
    else if (breakdown->options.by == BY_REGION)
        find_region_rows(breakdown, labels->region_path);
    else if (breakdown->options.by == BY_PROCESS)
        g_ptr_array_add(breakdown->found, process_row(breakdown->rows, labels->process));
    else if (breakdown->options.by == BY_WAIT)
        found(breakdown, NULL, labels_wait(labels), 0);
    return breakdown->found->len > 0;
}

static void add_to_total(struct row *row, const struct stack *stack, uint64_t amount)
{
    if (row->last_counted != stack)
        row->total += amount;
    row->last_counted = stack;
}

static void count_sample(struct breakdown *breakdown, const struct stack *stack, uint64_t amount)
{
    if (!find_label_rows(breakdown, stack->labels)) {
        for (size_t i = 0; i < (breakdown->options.self_only ? 1 : stack->depth); i++)
            find_code_rows(breakdown, stack->frames[i],
                           breakdown->options.with_inlined || breakdown->options.by == BY_FILE);
    }
    ((struct row *)breakdown->found->pdata[0])->self += amount;
    ARRAY_EACH(struct row, row, breakdown->found) {
        add_to_total(row, stack, amount);
    }
}

/* A line is credited with the calls that it makes, and anything else with those it receives. */
static void count_call(struct breakdown *breakdown, const struct stack *call, uint64_t count)
{
    unsigned end = breakdown->options.by == BY_LINE ? CALLER : CALLEE;
    if (!find_label_rows(breakdown, call->labels))
        find_code_rows(breakdown, symbolize_call_end(breakdown->symbolizer, call, end), false);
    ((struct row *)breakdown->found->pdata[0])->calls += count;
}

GPtrArray *break_down(struct symbolizer *symbolizer, struct breakdown_options options)
{
    const struct profile *profile = symbolizer->profile;
    struct catalog rows;
    catalog_init(&rows);
    struct breakdown breakdown = {symbolizer, options, &rows, g_ptr_array_new()};
    TALLY_EACH(stack, &profile->samples) {
        count_sample(&breakdown, stack, tally_amount(&profile->samples, stack));
    }
    if (!options.self_only) {
        TALLY_EACH(call, &profile->calls) {
            count_call(&breakdown, call, tally_amount(&profile->calls, call));
        }
    }
    g_ptr_array_unref(breakdown.found);
    if (options.by == BY_PROCESS)
        split_summed_processes(profile, &rows);
    CATALOG_EACH(struct row, row, &rows) {
        row->has_unknown_calls =
            options.by == BY_FUNCTION && calls_are_unknown(symbolizer, row->key.function);
    }
    if (options.by == BY_REGION)
        add_timings(profile, &rows);
    return rows.values;
}

void break_down_sample(struct symbolizer *symbolizer, struct breakdown_options options,
                       const struct stack *stack, struct catalog *rows)
{
    g_autoptr(GPtrArray) found = g_ptr_array_sized_new(stack->depth);
    count_sample(&(struct breakdown){symbolizer, options, rows, found}, stack,
                 tally_amount(&symbolizer->profile->samples, stack));
}

void add_uncounted_rows(struct symbolizer *symbolizer, GPtrArray *rows)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    ARRAY_EACH(const struct row, row, rows) {
        if (row->has_unknown_calls)
            g_hash_table_add(listed, (void *)row->key.function);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, uncounted_functions(symbolizer));
    for (void *function; g_hash_table_iter_next(&each, &function, NULL);) {
        struct row row = {.key.function = function, .has_unknown_calls = true};
        if (!g_hash_table_contains(listed, function))
            g_ptr_array_add(rows, g_memdup2(&row, sizeof row));
    }
}

void find_call_ends(struct symbolizer *symbolizer, const struct stack *call, bool with_inlined,
                    const struct function **ends)
{
    const struct location *site = symbolize_call_end(symbolizer, call, CALLER);
    ends[CALLEE] = symbolize_function(symbolizer, symbolize_call_end(symbolizer, call, CALLEE));
    ends[CALLER] = with_inlined
                       ? g_array_index(symbolize_frames(symbolizer, site), struct frame, 0).function
                       : symbolize_function(symbolizer, site);
}

static bool any_has_unknown_calls(struct symbolizer *symbolizer, GHashTable *functions)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, functions);
    for (void *function; g_hash_table_iter_next(&each, &function, NULL);) {
        if (calls_are_unknown(symbolizer, function))
            return true;
    }
    return false;
}

GPtrArray *break_down_neighbours(struct symbolizer *symbolizer, GHashTable *centre, unsigned side,
                                 bool with_inlined)
{
    const struct profile *profile = symbolizer->profile;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    struct catalog rows;
    catalog_init(&rows);

    TALLY_EACH(stack, &profile->samples) {
        uint64_t amount = tally_amount(&profile->samples, stack);
        symbolize_stack(symbolizer, stack, with_inlined, functions);
        for (guint i = 0; i < functions->len; i++) {
            guint neighbour = side == CALLER ? i + 1 : i - 1;
            if (!g_hash_table_contains(centre, functions->pdata[i]) || neighbour >= functions->len)
                continue;
            struct row *row = row_for(&rows, functions->pdata[neighbour], NULL, 0);
            row->self += MIN(i, neighbour) == 0 ? amount : 0;
            add_to_total(row, stack, amount);
        }
    }
    TALLY_EACH(call, &profile->calls) {
        const struct function *ends[2];
        find_call_ends(symbolizer, call, with_inlined, ends);
        if (g_hash_table_contains(centre, ends[!side]))
            row_for(&rows, ends[side], NULL, 0)->calls += tally_amount(&profile->calls, call);
    }
    bool centre_is_unknown = any_has_unknown_calls(symbolizer, centre);
    CATALOG_EACH(struct row, row, &rows) {
        row->has_unknown_calls =
            side == CALLER ? centre_is_unknown : calls_are_unknown(symbolizer, row->key.function);
    }
    return rows.values;
}

struct captions *captions_of_rows(const GPtrArray *rows)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    ARRAY_EACH(const struct row, row, rows) {
        if (row->key.function)
            g_ptr_array_add(functions, (void *)row->key.function);
    }
    return captions_new(functions);
}

static int compare_processes(const struct process *a, const struct process *b)
{
    if (!a || !b)
        return ORDER(!a, !b);
    return a->key.rank != b->key.rank ? ORDER(a->key.rank, b->key.rank)
                                      : ORDER(a->key.pid, b->key.pid);
}

static int compare_keys(const struct row *a, const struct row *b)
{
    int order = a->key.function ? strcmp(a->key.function->symbol, b->key.function->symbol) : 0;
    if (!order)
        order = compare_processes(a->key.process, b->key.process);
    if (!order)
        order = g_strcmp0(a->key.text, b->key.text);
    if (!order && a->key.function)
        order = strcmp(a->key.function->module, b->key.function->module);
    return order ? order : ORDER(a->key.number, b->key.number);
}

static double total_per_call(const struct row *row)
{
    /* A gmon file's total is its self time. */
    return row->calls && !row->has_unknown_calls ? (double)row->total / (double)row->calls : -1;
}

static int compare_rows(const void *first, const void *second, void *sorting)
{
    const struct row *a = *(struct row *const *)first, *b = *(struct row *const *)second;
    int orders[SORTING_COUNT] = {ORDER(b->self, a->self), ORDER(b->total, a->total),
                                 ORDER(b->calls, a->calls),
                                 ORDER(total_per_call(b), total_per_call(a))};
    int order = orders[*(const enum sorting *)sorting];
    for (size_t i = 0; !order && i < SORTING_COUNT; i++)
        order = orders[i];
    return order ? order : compare_keys(a, b);
}

void sort_rows(GPtrArray *rows, enum sorting sorting)
{
    g_ptr_array_sort_with_data(rows, compare_rows, &sorting);
}
