#include "annotation/printing.h"

#include <inttypes.h>
#include <unistd.h>

#include "reports/footnotes.h"
#include "reports/format.h"
#include "support/text.h"
#include "symbols/uncounted.h"

enum { NAME_WIDTH = 60, ROOM_FOR_CODE = 30, CALLEES_SHOWN = 4 };

#define ARROW "-> "

/* One function's table. */
struct printer {
    const struct annotated_source *annotated;
    const struct profile *profile;
    struct table *table;
    GPtrArray *texts; /* of last cells, which must outlive the table */
    size_t width;     /* 0 for no limit */
    size_t margin;    /* the indentation that is left out */
};

static char *name_of(const struct annotated_source *annotated, const struct function *function)
{
    return annotated->full_names ? caption_full(annotated->captions, function)
                                 : caption_short(annotated->captions, function, NAME_WIDTH);
}

/* The numbers take up to half a terminal, and parameters must not push the name out of the rest. */
static char *callee_name(const struct printer *printer, const struct function *function)
{
    if (!printer->width)
        return name_of(printer->annotated, function);
    return caption_short(printer->annotated->captions, function,
                         MIN(NAME_WIDTH, printer->width / 2));
}

static void add_amount_heading(const struct printer *printer, const char *name)
{
    table_add_number(printer->table, amount_heading(printer->profile, name));
    table_make_optional(printer->table);
    table_add_number(printer->table, g_strconcat(name, " %", NULL));
}

static void add_headings(const struct printer *printer)
{
    add_amount_heading(printer, "self");
    if (printer->profile->kind == PROFILE_FULL)
        add_amount_heading(printer, "total");
    if (printer->profile->calls.total)
        table_add_number(printer->table, g_strdup("calls"));
    if (printer->annotated->runs)
        table_add_number(printer->table, g_strdup("runs"));
    table_add_number(printer->table, g_strdup("line"));
    table_end_row_with_text(printer->table, "source");
    table_colour_row(printer->table, BOLD);
}

static void add_amount(const struct printer *printer, uint64_t amount)
{
    uint64_t whole = printer->profile->samples.total;
    enum colour heat = colour_of_share((double)amount, (double)whole);
    table_add_number(printer->table,
                     amount ? format_amount(printer->profile, (double)amount) : g_strdup(""));
    table_colour_cell(printer->table, heat);
    table_add_number(printer->table, amount ? format_percent(amount, whole) : g_strdup(""));
    table_colour_cell(printer->table, heat);
}

struct table_row {
    struct cost cost;
    bool has_unknown_calls;
    const struct line_runs *runs;
    size_t number; /* 0 for a row that is no line */
    bool is_callee;
};

/* Unlike code, a name says most at its end. So it gives up its indentation, and then its start. */
static char *fit_callee(const void *subject, size_t room)
{
    const char *text = subject, *name = strstr(text, ARROW) + strlen(ARROW);
    size_t needed = strlen(ARROW) + text_width(name);
    int indent = (int)MIN(strspn(text, " "), room - MIN(room, needed));
    g_autofree char *fitted = text_fit(name, room - strlen(ARROW));
    return g_strdup_printf("%*s" ARROW "%s", indent, "", fitted);
}

/* Takes the text. */
static void add_row(const struct printer *printer, struct table_row row, char *text)
{
    struct table *table = printer->table;
    add_amount(printer, row.cost.self);
    if (printer->profile->kind == PROFILE_FULL)
        add_amount(printer, row.cost.total);
    if (printer->profile->calls.total)
        table_add_number(table, row.cost.calls || row.has_unknown_calls
                                    ? format_calls(row.cost.calls, row.has_unknown_calls)
                                    : g_strdup(""));
    if (printer->annotated->runs)
        table_add_number(table,
                         row.runs ? g_strdup_printf("%" PRIu64, row.runs->runs) : g_strdup(""));
    table_add_number(table, row.number ? format_count(row.number) : g_strdup(""));
    table_colour_cell(table, FAINT);
    g_ptr_array_add(printer->texts, text);
    if (row.is_callee && printer->width)
        table_end_row(table, fit_callee, text);
    else
        table_end_row_with_start(table, text);
    if (!row.number)
        table_colour_row(table, FAINT);
}

static bool is_worth_a_row(const struct printer *printer, const struct line_callee *callee)
{
    const struct cost *whole = &callee->key.line->key.listing->key.annotation->cost;
    return callee->cost.calls ||
           (callee->cost.total && 100 * (double)callee->cost.total >=
                                      printer->annotated->least_percent * (double)whole->total);
}

static void add_callees(const struct printer *printer, const struct annotated_line *line,
                        int indent)
{
    const struct annotated_source *annotated = printer->annotated;
    size_t worthy = 0;
    ARRAY_EACH(const struct line_callee, callee, line->callees) {
        if (!is_worth_a_row(printer, callee) ||
            (++worthy > CALLEES_SHOWN && annotated->least_percent > 0))
            continue;
        g_autofree char *name = callee_name(printer, callee->key.function);
        bool is_unknown =
            !callee->is_inlined && calls_are_unknown(annotated->symbolizer, callee->key.function);
        add_row(
            printer,
            (struct table_row){callee->cost, .has_unknown_calls = is_unknown, .is_callee = true},
            g_strdup_printf("%*s  " ARROW "%s%s", indent, "", name,
                            callee->is_inlined ? ", inlined" : ""));
    }
    if (worthy > CALLEES_SHOWN && annotated->least_percent > 0)
        add_row(printer, (struct table_row){0},
                g_strdup_printf("%*s  " ARROW "and %zu more", indent, "", worthy - CALLEES_SHOWN));
}

static void add_line(const struct printer *printer, const struct listing *listing,
                     const struct source *source, size_t number)
{
    const struct annotated_line *line = listing_line(listing, number);
    const struct line_runs *runs = runs_of_line(printer->annotated, listing->key.file, number);
    const char *text = source_line(source, number);
    if (!text && !line && !runs)
        return;
    text = text ? text + MIN(strspn(text, " "), printer->margin) : "";
    add_row(
        printer,
        (struct table_row){line ? line->cost : (struct cost){0}, .runs = runs, .number = number},
        g_strdup(text));
    if (line)
        add_callees(printer, line, (int)strspn(text, " "));
}

static void add_fold(const struct printer *printer, const struct listing *listing,
                     struct passage fold)
{
    if (fold.first > fold.last)
        return;
    struct cost sum = {0};
    ARRAY_EACH(const struct annotated_line, line, listing->lines) {
        if (line->key.number < fold.first || line->key.number > fold.last)
            continue;
        sum.self += line->cost.self;
        sum.total += line->cost.total;
        sum.calls += line->cost.calls;
    }
    add_row(printer, (struct table_row){.cost = sum},
            g_strdup_printf("... %zu lines", fold.last - fold.first + 1));
}

static void append_listing_title(const struct annotated_source *annotated,
                                 const struct listing *listing, const struct source *source,
                                 GString *out)
{
    const struct function *function = listing->key.function;
    g_autofree char *path = text_printable(source->path ? source->path : listing->key.file);
    if (function != listing->key.annotation->function) {
        g_autofree char *name = name_of(annotated, function);
        g_string_append_printf(out, "inlined: %s, in ", name);
    }
    g_string_append_printf(out, "%s\n", path);
    if (source->warning) {
        g_autofree char *warning = text_printable(source->warning);
        append_coloured(out, YELLOW, "warning: ");
        g_string_append_printf(out, "%s\n", warning);
    }
}

static size_t common_indentation(const struct excerpt *excerpt, const struct source *source)
{
    size_t least = SIZE_MAX;
    for (guint i = 0; i < excerpt->passages->len; i++) {
        struct passage passage = g_array_index(excerpt->passages, struct passage, i);
        for (size_t number = passage.first; number <= passage.last; number++) {
            const char *text = source_line(source, number);
            if (text && text[strspn(text, " ")])
                least = MIN(least, strspn(text, " "));
        }
    }
    return least;
}

static void append_excerpt(const struct annotated_source *annotated, const struct excerpt *excerpt,
                           GString *out)
{
    const struct listing *listing = excerpt->listing;
    const struct source *source = source_of_listing(annotated, listing);
    append_listing_title(annotated, listing, source, g_string_append_c(out, '\n'));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    size_t width = annotated->full_names ? 0 : terminal_width(STDOUT_FILENO);
    struct printer printer = {annotated,
                              annotated->symbolizer->profile,
                              table_new(width),
                              texts,
                              width,
                              width ? common_indentation(excerpt, source) : 0};
    table_want_more_room(printer.table, ROOM_FOR_CODE);
    add_headings(&printer);
    size_t next = excerpt->extent.first;
    for (guint i = 0; i < excerpt->passages->len; i++) {
        struct passage passage = g_array_index(excerpt->passages, struct passage, i);
        add_fold(&printer, listing, (struct passage){next, passage.first - 1});
        for (next = passage.first; next <= passage.last; next++)
            add_line(&printer, listing, source, next);
    }
    add_fold(&printer, listing, (struct passage){next, excerpt->extent.last});
    table_print(printer.table, out);
}

static void append_share(const struct profile *profile, const char *name, uint64_t amount,
                         GString *out)
{
    g_autofree char *number = format_amount(profile, (double)amount);
    g_autofree char *percent = format_percent(amount, profile->samples.total);
    g_string_append_printf(out, "%s %s%s (%s%%)", name, number, profile->event ? "" : " s",
                           percent);
}

static void append_annotation(const struct annotated_source *annotated,
                              const struct annotation *annotation, GString *out)
{
    const struct profile *profile = annotated->symbolizer->profile;
    g_autofree char *name = name_of(annotated, annotation->function);
    append_coloured(g_string_append(out, "\n== "), BOLD, name);
    append_share(profile, "\n   self", annotation->cost.self, out);
    if (profile->kind == PROFILE_FULL)
        append_share(profile, ", total", annotation->cost.total, out);
    if (annotation->has_unknown_calls)
        g_string_append(out, ", ? calls");
    else if (annotation->cost.calls)
        g_string_append_printf(out, ", %" PRIu64 " call%s", annotation->cost.calls,
                               annotation->cost.calls == 1 ? "" : "s");
    g_string_append_c(out, '\n');
    const GArray *excerpts = choose_excerpts(annotation, annotated->least_percent);
    for (guint i = 0; i < excerpts->len; i++)
        append_excerpt(annotated, &g_array_index(excerpts, struct excerpt, i), out);
    if (!excerpts->len)
        g_string_append(
            out, "   It has no line information; compile with -g, or install the debug file.\n");
}

GString *annotations_as_text(const struct annotated_source *annotated)
{
    GString *out = g_string_new(NULL);
    append_totals(annotated->symbolizer->profile, out);
    ARRAY_EACH(const struct annotation, annotation, annotated->annotations) {
        append_annotation(annotated, annotation, out);
    }
    if (annotated->left_out)
        g_string_append_printf(out, "\n%zu more functions match (--limit 0 shows all)\n",
                               annotated->left_out);
    append_losses(annotated->symbolizer->profile, out);
    return out;
}
