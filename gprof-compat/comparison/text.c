#include "comparison/printing.h"

#include <math.h>
#include <unistd.h>

#include "comparison/sampling_error.h"
#include "reports/footnotes.h"
#include "reports/format.h"

struct printer {
    const struct comparison *comparison;
    const struct profile *profile;
    struct comparison_layout layout;
    struct table *table;
    size_t width;
    bool has_total, has_causes, marks_self;
};

struct change_name {
    const struct printer *printer;
    const struct function *function;
};

static char *make_name(const void *subject, size_t room)
{
    const struct change_name *name = subject;
    struct captions *captions = name->printer->comparison->captions;
    if (name->printer->layout.full_names)
        return caption_full(captions, name->function);
    return (name->printer->width ? caption_fitted : caption_short)(captions, name->function, room);
}

static void add_heading(struct table *table, char *text, bool is_optional)
{
    table_add_number(table, text);
    if (is_optional)
        table_make_optional(table);
}

static void add_headings(const struct printer *printer)
{
    struct table *table = printer->table;
    add_heading(table, amount_heading(printer->profile, "old"), true);
    add_heading(table, amount_heading(printer->profile, "new"), false);
    add_heading(table, g_strdup(printer->marks_self ? "change " : "change"), false);
    add_heading(table, g_strdup("old calls"), true);
    add_heading(table, g_strdup("new calls"), true);
    /* A narrow terminal loses the two columns that say what has changed. */
    add_heading(table, g_strdup(printer->width ? "calls %" : "change"), false);
    if (printer->layout.shows_per_call) {
        add_heading(table, g_strdup("old/call"), false);
        add_heading(table, g_strdup("new/call"), false);
    }
    if (printer->has_total) {
        add_heading(table, amount_heading(printer->profile, "total"), false);
        table_make_dispensable(table);
        add_heading(table, g_strdup("change "), false);
        table_make_dispensable(table);
    }
    if (printer->has_causes)
        add_heading(table, g_strdup("explains "), false);
    table_end_row_with_text(table, "function");
    table_colour_row(table, BOLD);
}

static void add_difference(const struct printer *printer, double amount, bool is_chance,
                           bool is_marked)
{
    g_autofree char *size = format_amount(printer->profile, fabs(amount));
    const char *mark = !is_marked ? "" : is_chance ? "~" : " ";
    table_add_number(printer->table, g_strconcat(amount < 0 ? "-" : "+", size, mark, NULL));
    table_colour_cell(printer->table, is_chance ? FAINT : amount > 0 ? RED : GREEN);
}

static char *format_call_change(const struct change *change)
{
    if (!are_calls_known(change))
        return g_strdup("?");
    if (!difference(change->calls))
        return g_strdup(change->calls[OLD] ? "same" : "-");
    if (!change->calls[OLD] || !change->calls[NEW])
        return g_strdup(change->calls[NEW] ? "new" : "gone");
    return g_strdup_printf("%+.1f%%", change_in_calls(change));
}

static void add_numbers(const struct printer *printer, const struct change *change)
{
    struct table *table = printer->table;
    for (unsigned side = OLD; side <= NEW; side++)
        table_add_number(table, format_amount(printer->profile, (double)change->self[side]));
    add_difference(printer, difference(change->self), is_noise(printer->comparison, change->self),
                   printer->marks_self);
    for (unsigned side = OLD; side <= NEW; side++)
        table_add_number(table, format_calls(change->calls[side], change->has_unknown_calls[side]));
    table_add_number(table, format_call_change(change));
    if (are_calls_known(change) && difference(change->calls))
        table_colour_cell(table, difference(change->calls) > 0 ? RED : GREEN);
    for (unsigned side = OLD; side <= NEW && printer->layout.shows_per_call; side++) {
        double time = change->identity ? time_per_call(change, side) : -1;
        table_add_number(table,
                         time < 0 ? g_strdup("-") : format_with_unit(printer->profile, time));
    }
    if (printer->has_total) {
        table_add_number(table, format_amount(printer->profile, (double)change->total[NEW]));
        add_difference(printer, difference(change->total),
                       is_noise(printer->comparison, change->total), true);
    }
    if (printer->has_causes && change->explains == 0)
        table_add_number(table, g_strdup("- "));
    else if (printer->has_causes)
        add_difference(printer, change->explains,
                       is_within_error(change->explains, change->explains_variance), true);
}

static bool has_stacks(const struct profile *profile)
{
    TALLY_EACH(stack, &profile->samples) {
        if (stack->depth > 1)
            return true;
    }
    return false;
}

static bool has_real_change_in_time(const struct comparison *comparison)
{
    ARRAY_EACH(const struct change, change, comparison->changes) {
        if (!is_noise(comparison, change->self) || !is_noise(comparison, change->total) ||
            !is_within_error(change->explains, change->explains_variance))
            return true;
    }
    return !is_noise(comparison, comparison->all.self);
}

static void append_legend(const struct printer *printer, GString *out)
{
    const struct comparison *comparison = printer->comparison;
    size_t shown = shown_changes(comparison, printer->layout);
    g_string_append_c(out, '\n');
    if (shown < comparison->changes->len)
        g_string_append_printf(out, "%zu more functions changed (--limit 0 shows all)\n",
                               comparison->changes->len - shown);
    if (!has_real_change_in_time(comparison))
        g_string_append(out, "Every change in time is within sampling error.\n");
    if (printer->has_causes)
        g_string_append(out, "old and new are self time. explains is what a function's own change "
                             "cost,\nwherever the time was spent. ~ is within sampling error.\n");
    bool has_unknown = false;
    for (size_t i = 0; i < shown; i++)
        has_unknown |= !are_calls_known(comparison->changes->pdata[i]);
    if (has_unknown)
        g_string_append(out, UNKNOWN_CALLS_LEGEND);
}

GString *comparison_as_text(const struct comparison *comparison, struct comparison_layout layout)
{
    struct printer printer = {
        .comparison = comparison,
        .profile = comparison->symbolizers[NEW]->profile,
        .layout = layout,
        .width = layout.full_names ? 0 : terminal_width(STDOUT_FILENO),
        .has_total = has_stacks(comparison->symbolizers[OLD]->profile) &&
                     has_stacks(comparison->symbolizers[NEW]->profile),
        /* Scripts read the first six columns as numbers. */
        .marks_self = isatty(STDOUT_FILENO),
    };
    printer.has_causes = printer.has_total || has_real_change_in_time(comparison);
    printer.table = table_new(printer.width);
    add_headings(&printer);
    add_numbers(&printer, &comparison->all);
    table_end_row_with_text(printer.table, "[all]");
    size_t shown = shown_changes(comparison, layout);
    struct change_name *names = g_new(struct change_name, shown);
    for (size_t i = 0; i < shown; i++) {
        const struct change *change = comparison->changes->pdata[i];
        add_numbers(&printer, change);
        names[i] = (struct change_name){&printer, change->identity->function};
        table_end_row(printer.table, make_name, &names[i]);
    }
    GString *out = g_string_new(NULL);
    table_print(printer.table, out);
    g_free(names);
    append_legend(&printer, out);
    return out;
}
