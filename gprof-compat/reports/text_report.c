#include "reports/report.h"

#include <unistd.h>

#include "reports/columns.h"
#include "reports/footnotes.h"
#include "reports/format.h"
#include "reports/longest_waits.h"
#include "support/text.h"

enum { ROOM_FOR_INDENTS = 24 };

/* What a row's last cell is made from. */
struct row_name {
    const struct report *report;
    const struct row *row;
    bool must_fit;
};

static char *function_and_line(const struct row_name *name, size_t room)
{
    const struct row *row = name->row;
    bool in_full = name->report->full_names;
    g_autofree char *place = NULL;
    if (row->key.text) {
        g_autofree char *file =
            in_full ? g_strdup(row->key.text) : g_path_get_basename(row->key.text);
        g_autofree char *printable = text_printable(file);
        place = g_strdup_printf(" %s:%zu", printable, row->key.number);
        room -= MIN(room, strlen(place));
    }
    struct captions *captions = name->report->captions;
    enum { LEAST_NAME_WIDTH = 8 };
    g_autofree char *function =
        in_full          ? caption_full(captions, row->key.function)
        : name->must_fit ? caption_fitted(captions, row->key.function, MAX(room, LEAST_NAME_WIDTH))
                         : caption_short(captions, row->key.function, room);
    return g_strconcat(function, place, NULL);
}

/* Where a tree is too deep for the terminal, it starts again at the left, with its depth. */
static char *indentation(const struct row_name *name, size_t room)
{
    enum { STEP = 2, ROOM_PER_LEVEL = 5 };
    unsigned depth = name->row->depth;
    unsigned levels = name->must_fit ? MAX(room / ROOM_PER_LEVEL, 1) : UINT_MAX;
    if (depth < levels)
        return g_strnfill((gsize)STEP * depth, ' ');
    return g_strdup_printf("%*s[%u] ", (int)(STEP * (depth % levels)), "", depth);
}

static char *make_name(const void *subject, size_t room)
{
    const struct row_name *name = subject;
    g_autofree char *indent = indentation(name, room);
    g_autofree char *text =
        function_and_line(name, name->must_fit ? room - MIN(room, strlen(indent)) : room);
    return g_strconcat(indent, text, NULL);
}

static void append_rows(const struct report *report, GString *out)
{
    size_t width = report->full_names ? 0 : terminal_width(STDOUT_FILENO);
    g_autoptr(GPtrArray) columns = choose_columns(report);
    struct table *table = table_new(width);
    table_want_more_room(table, report->shape == FLAT ? 0 : ROOM_FOR_INDENTS);
    add_headings(table, columns, report);
    table_end_row_with_text(table, report->row_heading);
    table_colour_row(table, BOLD);

    struct row_name *names = g_new(struct row_name, report_shown_rows(report));
    for (size_t i = 0; i < report_shown_rows(report); i++) {
        const struct row *row = report->rows->pdata[i];
        add_cells(table, columns, report, row);
        names[i] = (struct row_name){report, row, width > 0};
        if (row->key.function)
            table_end_row(table, make_name, &names[i]);
        else if (report->by == BY_PROCESS && report->symbolizer->profile->kind == PROFILE_FULL)
            table_end_row_with_start(table, row->key.text);
        else
            table_end_row_with_text(table, row->key.text);
    }
    table_print(table, out);
    g_free(names);
}

static void append_left_out(const struct report *report, GString *out)
{
    const struct profile *profile = report->symbolizer->profile;
    size_t shown = report_shown_rows(report), hidden = report->rows->len - shown;
    if (!hidden && !report->unselected && !report->unfocused && !report->unmatched)
        return;
    uint64_t hidden_self = 0;
    for (size_t i = shown; i < report->rows->len; i++)
        hidden_self += ((const struct row *)report->rows->pdata[i])->self;
    g_autofree char *more = g_strdup_printf("in %zu more rows (--limit 0 shows all)", hidden);
    struct table *table = table_new(0);
    if (hidden)
        add_rest(table, profile, hidden_self, more);
    if (report->unmatched)
        add_rest(table, profile, report->unmatched, "in functions that do not match");
    if (report->unfocused)
        add_rest(table, profile, report->unfocused, "in stacks left out by --focus or --ignore");
    if (report->unselected)
        add_rest(table, profile, report->unselected,
                 profile->measures_wall ? "outside the chosen thread, region or reasons"
                                        : "outside the chosen thread or region");
    table_print(table, g_string_append(out, "\nNot shown:\n"));
}

static bool shows_unknown_calls(const struct report *report)
{
    for (size_t i = 0; i < report_shown_rows(report); i++) {
        if (((const struct row *)report->rows->pdata[i])->has_unknown_calls)
            return true;
    }
    return false;
}

static void append_legend(const struct report *report, GString *out)
{
    g_autoptr(GString) legend = g_string_new(NULL);
    if (report->shape != FLAT && report->least_percent > 0)
        g_string_append_printf(legend, "Branches under %g%% are cut (--min-percent).\n",
                               report->least_percent);
    if (report->symbolizer->profile->calls.total && (report->shape != FLAT || report->unfocused))
        g_string_append(legend, "Calls are not split by stack: a row has those of all stacks.\n");
    if (report->by == BY_REGION && report->symbolizer->profile->timings.values->len)
        g_string_append(legend, "Mean to longest: a run's elapsed time, from begin to end.\n");
    if (shows_unknown_calls(report))
        g_string_append(legend, UNKNOWN_CALLS_LEGEND);
    if (legend->len)
        g_string_append_printf(out, "\n%s", legend->str);
}

GString *report_as_text(const struct report *report)
{
    const struct profile *profile = report->symbolizer->profile;
    GString *out = g_string_new(NULL);
    append_totals(profile, out);
    if (report->spreads)
        g_string_append_printf(
            out, "%zu ranks: least, mean and most are %s %s; rank had the most\n", report->ranks,
            report->spread_is_of_total ? "total" : "self", profile->event ? "count" : "time");
    append_rows(report, g_string_append_c(out, '\n'));
    append_legend(report, out);
    if (report->lists_waits)
        append_longest_waits(report->symbolizer, terminal_width(STDOUT_FILENO), out);
    append_left_out(report, out);
    append_footnotes(profile, out);
    return out;
}

GString *report_hottest_lines(struct symbolizer *symbolizer, size_t width)
{
    enum { SHOWN = 10, USUAL_WIDTH = 100, NUMBERS_WIDTH = 18, LEAST_WIDTH = 40 };
    const struct profile *profile = symbolizer->profile;
    GString *out = g_string_new(NULL);
    append_totals(profile, out);
    GPtrArray *rows =
        break_down(symbolizer, (struct breakdown_options){BY_LINE, .self_only = true});
    sort_rows(rows, SORT_SELF);
    if (rows->len == 0)
        return out;

    struct report report = {.captions = captions_of_rows(rows)};
    size_t room = MAX(width ? width : USUAL_WIDTH, LEAST_WIDTH) - NUMBERS_WIDTH;
    struct table *table = table_new(0);
    table_add_text(table, g_strdup("function file:line"));
    table_add_number(table, g_strdup("samples"));
    table_end_row_with_text(table, "     %");
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < MIN(rows->len, SHOWN); i++) {
        const struct row *row = rows->pdata[i];
        if (!row->self)
            break;
        g_autofree char *name = make_name(&(struct row_name){&report, row, true}, room);
        g_autofree char *percent = format_percent(row->self, profile->samples.total);
        table_add_text(table, text_fit(name, room));
        table_add_number(table, format_count(profile_samples_in(profile, row->self)));
        g_ptr_array_add(shares, g_strdup_printf("%5s%%", percent));
        table_end_row_with_text(table, shares->pdata[i]);
    }
    table_print(table, out);
    append_losses(profile, out);
    return out;
}
