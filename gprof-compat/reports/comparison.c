#include "reports/comparison.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "reports/breakdown.h"
#include "reports/json.h"
#include "reports/table.h"
#include "support/order.h"
#include "symbols/names.h"

static uint64_t distance(const uint64_t pair[2])
{
    return MAX(pair[OLD], pair[NEW]) - MIN(pair[OLD], pair[NEW]);
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = *(struct change *const *)first, *b = *(struct change *const *)second;
    int order = ORDER(distance(b->self), distance(a->self));
    if (!order)
        order = ORDER(distance(b->calls), distance(a->calls));
    return order ? order : strcmp(a->function->symbol, b->function->symbol);
}

struct comparison compare_profiles(struct symbolizer *old, struct symbolizer *new)
{
    struct catalog by_name;
    catalog_init(&by_name);
    for (unsigned side = OLD; side <= NEW; side++) {
        const GPtrArray *rows =
            break_down(side == OLD ? old : new, (struct breakdown_options){.by = BY_FUNCTION});
        ARRAY_EACH(const struct row, row, rows) {
            g_autofree char *symbol = function_stable_symbol(row->key.function);
            struct change wanted = {.function = function_without_code("", symbol)};
            struct change *change =
                catalog_intern(&by_name, &wanted, sizeof(void *), sizeof wanted);
            change->self[side] += row->self;
            change->calls[side] += row->calls;
        }
    }
    struct comparison comparison = {{old->profile, new->profile}, g_ptr_array_new()};
    CATALOG_EACH(struct change, change, &by_name) {
        if (distance(change->self) || distance(change->calls))
            g_ptr_array_add(comparison.changes, change);
    }
    g_ptr_array_sort(comparison.changes, compare_changes);
    return comparison;
}

double change_in_calls(const struct change *change)
{
    double growth = (double)((int64_t)change->calls[NEW] - (int64_t)change->calls[OLD]);
    if (!change->calls[OLD])
        return change->calls[NEW] ? INFINITY : 0;
    return growth * 100 / (double)change->calls[OLD];
}

static struct change totals_of(const struct comparison *comparison)
{
    const struct profile *old = comparison->profiles[OLD], *new = comparison->profiles[NEW];
    return (struct change){
        NULL, {old->samples.total, new->samples.total}, {old->calls.total, new->calls.total}};
}

static size_t shown_changes(const struct comparison *comparison, size_t limit)
{
    return limit ? MIN(limit, comparison->changes->len) : comparison->changes->len;
}

static char *format_call_change(const struct change *change)
{
    if (!distance(change->calls))
        return g_strdup(change->calls[OLD] ? "same" : "-");
    if (!change->calls[OLD] || !change->calls[NEW])
        return g_strdup(change->calls[NEW] ? "new" : "gone");
    return g_strdup_printf("%+.1f%%", change_in_calls(change));
}

static void add_numbers(struct table *table, const struct profile *profile,
                        const struct change *change)
{
    table_add_number(table, format_amount(profile, (double)change->self[OLD]));
    table_add_number(table, format_amount(profile, (double)change->self[NEW]));
    g_autofree char *difference = format_amount(profile, (double)distance(change->self));
    const char *sign = change->self[NEW] < change->self[OLD] ? "-" : "+";
    table_add_number(table, g_strconcat(sign, difference, NULL));
    table_add_number(table, format_count(change->calls[OLD]));
    table_add_number(table, format_count(change->calls[NEW]));
    table_add_number(table, format_call_change(change));
}

static char *make_name(const void *function, size_t room)
{
    return function_short_name(function, room);
}

GString *comparison_as_text(const struct comparison *comparison, size_t limit)
{
    const struct profile *profile = comparison->profiles[NEW];
    const char *unit = profile->event ? "" : " s";
    struct table *table = table_new(terminal_width(STDOUT_FILENO));
    const char *units[] = {unit, " calls"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        table_add_number(table, g_strconcat("old", units[i], NULL));
        table_make_optional(table);
        table_add_number(table, g_strconcat("new", units[i], NULL));
        table_add_number(table, g_strdup("change"));
    }
    table_end_row_with_text(table, "function");

    struct change totals = totals_of(comparison);
    add_numbers(table, profile, &totals);
    table_end_row_with_text(table, "[all]");
    size_t shown = shown_changes(comparison, limit);
    for (size_t i = 0; i < shown; i++) {
        const struct change *change = comparison->changes->pdata[i];
        add_numbers(table, profile, change);
        table_end_row(table, make_name, change->function);
    }
    GString *out = g_string_new(NULL);
    table_print(table, out);
    if (shown < comparison->changes->len)
        g_string_append_printf(out, "\n%zu more functions changed (--limit 0 shows all)\n",
                               comparison->changes->len - shown);
    return out;
}

static json_object *change_as_json(const struct profile *profile, const struct change *change)
{
    json_object *object = json_object_new_object();
    if (change->function) {
        g_autofree char *name = function_name(change->function);
        json_object_object_add(object, "name", json_text(name));
    }
    json_object_object_add(object, "old_self", json_amount(profile, change->self[OLD]));
    json_object_object_add(object, "new_self", json_amount(profile, change->self[NEW]));
    json_object_object_add(object, "old_calls", json_object_new_uint64(change->calls[OLD]));
    json_object_object_add(object, "new_calls", json_object_new_uint64(change->calls[NEW]));
    return object;
}

GString *comparison_as_json(const struct comparison *comparison, size_t limit)
{
    const struct profile *profile = comparison->profiles[NEW];
    struct change totals = totals_of(comparison);
    json_object *root = json_object_new_object(), *rows = json_object_new_array();
    for (size_t i = 0; i < shown_changes(comparison, limit); i++)
        json_object_array_add(rows, change_as_json(profile, comparison->changes->pdata[i]));
    json_object_object_add(root, "unit", json_unit(profile));
    json_object_object_add(root, "all", change_as_json(profile, &totals));
    json_object_object_add(root, "rows", rows);
    return json_finish(root, JSON_FOR_PEOPLE);
}
