#include "exports/flame/columns.h"

#include "comparison/sampling_error.h"
#include "reports/json.h"
#include "symbols/captions.h"
#include "symbols/names.h"

static json_object *add_table(json_object *root, const char *name, const char *const *columns)
{
    json_object *table = json_object_new_object();
    for (; *columns; columns++)
        json_object_object_add(table, *columns, json_object_new_array());
    json_object_object_add(root, name, table);
    return table;
}

#define ADD_TABLE(root, name, ...) add_table(root, name, (const char *const[]){__VA_ARGS__, NULL})

static void add_cell(json_object *table, const char *column, json_object *value)
{
    json_object_array_add(json_object_object_get(table, column), value);
}

static void add_number(json_object *table, const char *column, int64_t number)
{
    add_cell(table, column, json_object_new_int64(number));
}

/* It comes from the name, so that an address still holds for the page of a later run. */
static guint32 unused_key(GHashTable *keys, const char *name)
{
    guint32 key = g_str_hash(name);
    while (!g_hash_table_add(keys, GUINT_TO_POINTER(key)))
        key = key * 1664525 + 1013904223; /* visits every 32-bit value */
    return key;
}

static struct captions *captions_of(const struct catalog *entries, bool with_inlined)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    CATALOG_EACH(const struct page_function, entry, entries) {
        if (with_inlined || entry->has_own_code)
            g_ptr_array_add(functions, (void *)entry->function);
    }
    return captions_new(functions);
}

static void add_functions(json_object *root, const struct catalog *functions)
{
    json_object *table = ADD_TABLE(root, "functions", "name", "label", "symbol", "module", "key",
                                   "file", "line", "uncounted", "wasUncounted");
    json_object *module_names = json_object_new_array();
    json_object_object_add(root, "modules", module_names);
    /* As in a report, a name takes no hint for a namesake that is only ever inlined. */
    struct captions *among_own = captions_of(functions, false),
                    *among_all = captions_of(functions, true);
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    struct catalog modules;
    catalog_init(&modules);
    CATALOG_EACH(const struct page_function, entry, functions) {
        const struct function *function = entry->function;
        g_autofree char *name = function_name(function);
        g_autofree char *label =
            caption_short(entry->has_own_code ? among_own : among_all, function, JSON_LABEL_WIDTH);
        guint module = catalog_index(
            catalog_intern(&modules, &function->module, sizeof(char *), sizeof(char *)));
        if (module == json_object_array_length(module_names))
            json_object_array_add(module_names, json_text(function->module));
        add_cell(table, "name", json_text(name));
        add_cell(table, "label", json_text(label));
        add_cell(table, "symbol", json_text(function->symbol));
        add_number(table, "module", module);
        add_number(table, "key", unused_key(keys, name));
        add_number(table, "file", entry->file);
        add_number(table, "line", entry->line);
        add_number(table, "uncounted", entry->is_uncounted[NEW]);
        add_number(table, "wasUncounted", entry->is_uncounted[OLD]);
    }
    catalog_clear(&modules);
}

static void add_stacks(json_object *root, const struct page_tables *tables)
{
    json_object *sites = ADD_TABLE(root, "sites", "function", "file", "line", "outer");
    CATALOG_EACH(const struct page_site, site, &tables->sites) {
        add_number(sites, "function", site->function);
        add_number(sites, "file", site->file);
        add_number(sites, "line", site->line);
        add_number(sites, "outer", site->outer);
    }
    json_object *nodes = ADD_TABLE(root, "nodes", "parent", "site");
    CATALOG_EACH(const struct page_node, node, &tables->nodes) {
        add_number(nodes, "parent", node->parent);
        add_number(nodes, "site", node->site);
    }
    json_object *samples = ADD_TABLE(root, "samples", "labels", "node", "amount");
    CATALOG_EACH(const struct page_sample, sample, &tables->samples) {
        add_number(samples, "labels", sample->key.labels);
        add_number(samples, "node", sample->key.node);
        add_number(samples, "amount", (int64_t)sample->amount);
    }
}

static void add_calls(json_object *root, const struct catalog *calls)
{
    json_object *table = ADD_TABLE(root, "calls", "labels", "site", "callee", "count");
    CATALOG_EACH(const struct page_call, call, calls) {
        g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, call->count);
        add_number(table, "labels", call->key.labels);
        add_number(table, "site", call->key.site);
        add_number(table, "callee", call->key.callee);
        add_cell(table, "count", json_text(digits));
    }
}

static void add_causes(json_object *causes, const char *name, const struct page_tables *tables,
                       enum page_time time)
{
    if (!tables->comparisons[time])
        return;
    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    CATALOG_EACH(struct page_function, entry, &tables->functions) {
        g_hash_table_insert(entries, (void *)entry->changes[time], entry);
    }
    json_object *table = ADD_TABLE(causes, name, "function", "explains", "isChance");
    ARRAY_EACH(const struct change, change, tables->comparisons[time]->changes) {
        const struct page_function *entry = g_hash_table_lookup(entries, change);
        if (!entry)
            continue;
        add_number(table, "function", catalog_index(entry));
        add_number(table, "explains", (int64_t)change->explains);
        add_number(table, "isChance", is_within_error(change->explains, change->explains_variance));
    }
}

void add_columns(json_object *root, const struct page_tables *tables)
{
    add_functions(root, &tables->functions);
    add_stacks(root, tables);
    add_calls(root, &tables->calls);
    json_object *causes = json_object_new_object();
    add_causes(causes, "cpu", tables, PAGE_CPU);
    add_causes(causes, "elapsed", tables, PAGE_ELAPSED);
    json_object_object_add(root, "causes", causes);
}
