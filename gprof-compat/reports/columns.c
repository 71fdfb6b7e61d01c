#include "reports/columns.h"

#include <inttypes.h>

#include "reports/format.h"
#include "support/text.h"

static const struct profile *profile_of(const struct report *report)
{
    return report->symbolizer->profile;
}

/* Whether a column applies. */

static bool has_self(const struct report *report)
{
    return !report->calls_only && report->shape != BOTTOM_UP;
}

static bool has_total(const struct report *report)
{
    return profile_of(report)->kind == PROFILE_FULL && report->by != BY_THREAD &&
           report->by != BY_PROCESS && report->by != BY_WAIT;
}

static bool has_spread(const struct report *report)
{
    return report->spreads;
}

static bool has_calls_made(const struct report *report)
{
    return profile_of(report)->calls.total && report->by == BY_LINE;
}

static bool has_calls(const struct report *report)
{
    return profile_of(report)->calls.total && report->by != BY_LINE && report->by != BY_WAIT;
}

static bool has_self_per_call(const struct report *report)
{
    return report->shows_per_call && has_self(report);
}

static bool has_total_per_call(const struct report *report)
{
    return report->shows_per_call && has_total(report);
}

static bool has_runs(const struct report *report)
{
    return report->by == BY_REGION && profile_of(report)->timings.values->len;
}

static bool has_rank(const struct report *report)
{
    return report->by == BY_PROCESS && report->ranks;
}

static bool has_pid(const struct report *report)
{
    return report->by == BY_PROCESS && profile_of(report)->kind == PROFILE_FULL;
}

static bool spans_modules(const struct report *report)
{
    const char *module = NULL;
    ARRAY_EACH(const struct row, row, report->rows) {
        if (!row->key.function || (module && row->key.function->module != module))
            return row->key.function;
        module = row->key.function->module;
    }
    return false;
}

/* A column's text in one row. */

static char *self_cell(const struct report *report, const struct row *row)
{
    return format_amount(profile_of(report), (double)row->self);
}

static char *self_share_cell(const struct report *report, const struct row *row)
{
    return format_percent(row->self, profile_of(report)->samples.total);
}

static char *total_cell(const struct report *report, const struct row *row)
{
    return format_amount(profile_of(report), (double)row->total);
}

static char *total_share_cell(const struct report *report, const struct row *row)
{
    return format_percent(row->total, profile_of(report)->samples.total);
}

static struct spread spread_in(const struct report *report, const struct row *row)
{
    return spread_of(report->spreads, row, report->spread_is_of_total);
}

static char *least_cell(const struct report *report, const struct row *row)
{
    return format_amount(profile_of(report), (double)spread_in(report, row).least);
}

static char *mean_cell(const struct report *report, const struct row *row)
{
    return format_amount(profile_of(report), spread_in(report, row).mean);
}

static char *most_cell(const struct report *report, const struct row *row)
{
    return format_amount(profile_of(report), (double)spread_in(report, row).most);
}

static char *format_rank(int64_t rank)
{
    return rank == NO_RANK ? g_strdup("-") : g_strdup_printf("%" PRId64, rank);
}

static char *most_rank_cell(const struct report *report, const struct row *row)
{
    return format_rank(spread_in(report, row).most_rank);
}

static char *calls_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_calls(row->calls, row->has_unknown_calls);
}

static char *per_call(const struct report *report, const struct row *row, uint64_t amount)
{
    if (!row->calls || row->has_unknown_calls)
        return calls_cell(report, row);
    return format_with_unit(profile_of(report), (double)amount / (double)row->calls);
}

static char *self_per_call_cell(const struct report *report, const struct row *row)
{
    return per_call(report, row, row->self);
}

static char *total_per_call_cell(const struct report *report, const struct row *row)
{
    return per_call(report, row, row->total);
}

static char *format_run(const struct row *row, uint64_t nanoseconds)
{
    return row->timing.runs ? format_duration((double)nanoseconds) : format_count(0);
}

static char *runs_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_count(row->timing.runs);
}

static char *mean_run_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_run(row, row->timing.mean);
}

static char *median_run_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_run(row, row->timing.median);
}

static char *p99_run_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_run(row, row->timing.p99);
}

static char *longest_run_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_run(row, row->timing.longest);
}

static char *rank_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_rank(process_rank(row->key.process));
}

static char *pid_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return format_count(row->key.process ? row->key.process->key.pid : 0);
}

static char *module_cell(G_GNUC_UNUSED const struct report *report, const struct row *row)
{
    return text_printable(row->key.function->module);
}

enum trait {
    IS_AMOUNT = 1,   /* the heading gets the unit */
    IS_OPTIONAL = 2, /* a narrow terminal loses these, from the right */
    IS_TEXT = 4,
    SHOWS_HEAT = 8, /* coloured by the row's share */
};

static const struct column {
    const char *heading;
    bool (*applies)(const struct report *report);
    char *(*cell)(const struct report *report, const struct row *row);
    unsigned traits;
} COLUMNS[] = {
    {"self", has_self, self_cell, IS_AMOUNT | SHOWS_HEAT},
    {"%", has_self, self_share_cell, IS_OPTIONAL | SHOWS_HEAT},
    {"total", has_total, total_cell, IS_AMOUNT},
    {"%", has_total, total_share_cell, IS_OPTIONAL},
    {"least", has_spread, least_cell, 0},
    {"mean", has_spread, mean_cell, 0},
    {"most", has_spread, most_cell, 0},
    {"rank", has_spread, most_rank_cell, 0},
    {"calls made", has_calls_made, calls_cell, 0},
    {"calls", has_calls, calls_cell, 0},
    {"self/call", has_self_per_call, self_per_call_cell, 0},
    {"total/call", has_total_per_call, total_per_call_cell, 0},
    {"runs", has_runs, runs_cell, 0},
    {"mean", has_runs, mean_run_cell, 0},
    {"median", has_runs, median_run_cell, 0},
    {"p99", has_runs, p99_run_cell, 0},
    {"longest", has_runs, longest_run_cell, 0},
    {"rank", has_rank, rank_cell, 0},
    {"pid", has_pid, pid_cell, 0},
    {"module", spans_modules, module_cell, IS_TEXT | IS_OPTIONAL},
};

GPtrArray *choose_columns(const struct report *report)
{
    GPtrArray *columns = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        if (COLUMNS[i].applies(report))
            g_ptr_array_add(columns, (void *)&COLUMNS[i]);
    }
    return columns;
}

static void add_text_of(struct table *table, const struct column *column, char *text)
{
    (column->traits & IS_TEXT ? table_add_text : table_add_number)(table, text);
}

void add_headings(struct table *table, const GPtrArray *columns, const struct report *report)
{
    ARRAY_EACH(const struct column, column, columns) {
        add_text_of(table, column,
                    column->traits & IS_AMOUNT ? amount_heading(profile_of(report), column->heading)
                                               : g_strdup(column->heading));
        if (column->traits & IS_OPTIONAL)
            table_make_optional(table);
    }
}

void add_cells(struct table *table, const GPtrArray *columns, const struct report *report,
               const struct row *row)
{
    enum colour heat =
        colour_of_share((double)row->self, (double)profile_of(report)->samples.total);
    ARRAY_EACH(const struct column, column, columns) {
        add_text_of(table, column, column->cell(report, row));
        table_colour_cell(table, column->traits & SHOWS_HEAT ? heat
                                 : column->traits & IS_TEXT  ? FAINT
                                                             : PLAIN);
    }
}
