/* Puts a profile's data into the page that is made of the files in flame/. */
#include "exports/exports.h"

#include "flame_page.h"
#include "model/labels.h"
#include "reports/json.h"
#include "symbols/names.h"

enum { SHORT_NAME_WIDTH = 48 };

/* Pairs of indices, for the page's tables. */
struct pair {
    int64_t first, second;
    uint64_t amount;
};

struct page {
    struct catalog functions; /* pointers to them */
    struct catalog nodes;     /* parent node or -1, function */
    struct catalog samples;   /* labels, node */
    struct catalog calls;     /* labels, function */
};

static struct pair *pair_in(struct catalog *catalog, int64_t first, int64_t second)
{
    struct pair wanted = {first, second, 0};
    return catalog_intern(catalog, &wanted, offsetof(struct pair, amount), sizeof wanted);
}

static int64_t function_index(struct page *page, const struct function *function)
{
    return catalog_index(
        catalog_intern(&page->functions, &function, sizeof(void *), sizeof(void *)));
}

static void collect(struct page *page, struct symbolizer *symbolizer, bool with_inlined)
{
    const struct profile *profile = symbolizer->profile;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    TALLY_EACH(stack, &profile->samples) {
        symbolize_stack(symbolizer, stack, with_inlined, functions);
        int64_t node = -1;
        for (guint i = functions->len; i-- > 0;)
            node = catalog_index(
                pair_in(&page->nodes, node, function_index(page, functions->pdata[i])));
        pair_in(&page->samples, catalog_index(stack->labels), node)->amount +=
            tally_amount(&profile->samples, stack);
    }
    TALLY_EACH(call, &profile->calls) {
        const struct function *callee =
            symbolize_function(symbolizer, symbolize_call_end(symbolizer, call, CALLEE));
        pair_in(&page->calls, catalog_index(call->labels), function_index(page, callee))->amount +=
            tally_amount(&profile->calls, call);
    }
}

enum amounts { NO_AMOUNTS, AS_NUMBERS, AS_STRINGS };

/* JavaScript's numbers are exact only to 2^53, so call counts go as strings. */
static json_object *pairs_as_json(const struct catalog *pairs, enum amounts amounts)
{
    json_object *list = json_object_new_array();
    CATALOG_EACH(const struct pair, pair, pairs) {
        json_object *row = json_object_new_array_ext(3);
        json_object_array_add(row, json_object_new_int64(pair->first));
        json_object_array_add(row, json_object_new_int64(pair->second));
        if (amounts == AS_NUMBERS) {
            json_object_array_add(row, json_object_new_uint64(pair->amount));
        } else if (amounts == AS_STRINGS) {
            g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, pair->amount);
            json_object_array_add(row, json_text(digits));
        }
        json_object_array_add(list, row);
    }
    return list;
}

static json_object *functions_as_json(const struct catalog *functions)
{
    json_object *list = json_object_new_array();
    CATALOG_EACH(const struct function *, function, functions) {
        g_autofree char *name = function_name(*function);
        g_autofree char *short_name = function_short_name(*function, SHORT_NAME_WIDTH);
        json_object *object = json_object_new_object();
        json_object_object_add(object, "name", json_text(name));
        json_object_object_add(object, "label", json_text(short_name));
        json_object_object_add(object, "module", json_text((*function)->module));
        json_object_array_add(list, object);
    }
    return list;
}

static json_object *labels_as_json(const struct profile *profile)
{
    json_object *list = json_object_new_array();
    CATALOG_EACH(const struct labels, labels, &profile->labels) {
        json_object *object = json_object_new_object(), *regions = json_object_new_array();
        g_auto(GStrv) names = labels_regions(labels);
        for (char **name = names; *name; name++)
            json_object_array_add(regions, json_text(*name));
        bool has_thread = labels->thread_id || labels->thread_name;
        json_object_object_add(object, "thread",
                               has_thread ? json_text(labels_thread(labels)) : NULL);
        json_object_object_add(object, "regions", regions);
        json_object_array_add(list, object);
    }
    return list;
}

GString *export_flame(struct symbolizer *symbolizer, const struct export_options *options)
{
    struct page page;
    struct catalog *tables[] = {&page.functions, &page.nodes, &page.samples, &page.calls};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        catalog_init(tables[i]);
    collect(&page, symbolizer, options->with_inlined);

    struct modules *modules = symbolizer->modules;
    json_object *root = json_object_new_object();
    json_object_object_add(root, "program",
                           json_text(modules_name(modules, modules_program(modules))));
    json_object_object_add(root, "event", json_text(symbolizer->profile->event));
    json_add_timing(root, symbolizer->profile);
    json_object_object_add(root, "functions", functions_as_json(&page.functions));
    json_object_object_add(root, "labels", labels_as_json(symbolizer->profile));
    json_object_object_add(root, "nodes", pairs_as_json(&page.nodes, NO_AMOUNTS));
    json_object_object_add(root, "samples", pairs_as_json(&page.samples, AS_NUMBERS));
    json_object_object_add(root, "calls", pairs_as_json(&page.calls, AS_STRINGS));
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        catalog_clear(tables[i]);

    /* With no "<" in it, no name can end the script element or open a comment. */
    g_autoptr(GString) json = json_finish(root, JSON_C_TO_STRING_PLAIN);
    g_auto(GStrv) pieces = g_strsplit(json->str, "<", 0);
    g_autofree char *data = g_strjoinv("\\u003c", pieces);
    GString *out = g_string_new(FLAME_PAGE);
    g_string_replace(out, "{{profile}}", data, 1);
    return out;
}
