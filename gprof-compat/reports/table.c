#include "reports/table.h"

#include <sys/ioctl.h>

#include "support/text.h"

enum {
    GAP = 2,
    MAX_COLUMNS = 24,
    WANTED_ROOM = 24,
    SCANT_ROOM = 12,
    LEAST_ROOM = 8,
    TEXT_CHUNK_BYTES = 4096,
    ROOM_WITHOUT_LIMIT = 60, /* past this, C++ names are shortened even in a file */
    TEXT_COLUMN_SHARE = 5,   /* an inner text column takes at most a fifth of the width */
};

struct cell {
    union {
        char *text;
        const void *subject; /* of `make` */
    };
    unsigned width;
    bool is_number;
    enum colour colour : 8;
    cell_maker make;
};

struct table {
    GArray *cells;
    GStringChunk *texts; /* most are far shorter than malloc's least block */
    size_t width, column, wanted_room;
    size_t column_widths[MAX_COLUMNS];
    bool is_optional[MAX_COLUMNS], is_dispensable[MAX_COLUMNS];
};

size_t terminal_width(int descriptor)
{
    guint64 columns = 0;
    const char *setting = g_getenv("COLUMNS");
    if (setting && g_ascii_string_to_unsigned(setting, 10, 1, G_MAXUINT16, &columns, NULL))
        return columns;
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

struct table *table_new(size_t width)
{
    struct table *table = g_new0(struct table, 1);
    table->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    table->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    table->width = width;
    table->wanted_room = WANTED_ROOM;
    return table;
}

static void add_cell(struct table *table, struct cell cell)
{
    size_t *width = &table->column_widths[table->column++];
    g_autofree char *given = cell.text;
    cell.text = g_string_chunk_insert(table->texts, given);
    cell.width = text_width(cell.text);
    *width = MAX(*width, cell.width);
    g_array_append_val(table->cells, cell);
}

void table_add_number(struct table *table, char *text)
{
    add_cell(table, (struct cell){.text = text, .is_number = true});
}

void table_add_text(struct table *table, char *printable)
{
    size_t room = table->width ? MAX(table->width / TEXT_COLUMN_SHARE, LEAST_ROOM) : SIZE_MAX;
    add_cell(table, (struct cell){.text = text_fit_start(printable, room)});
    g_free(printable);
}

void table_make_optional(struct table *table)
{
    table->is_optional[table->column - 1] = true;
}

void table_make_dispensable(struct table *table)
{
    table->is_dispensable[table->column - 1] = true;
}

void table_want_more_room(struct table *table, size_t more)
{
    table->wanted_room += more;
}

void table_colour_cell(struct table *table, enum colour colour)
{
    g_array_index(table->cells, struct cell, table->cells->len - 1).colour = colour;
}

void table_colour_row(struct table *table, enum colour colour)
{
    struct cell *first = (struct cell *)table->cells->data, *cell = first + table->cells->len - 1;
    for (cell->colour = colour; cell > first && !cell[-1].make; cell--)
        cell[-1].colour = colour;
}

void table_end_row(struct table *table, cell_maker make, const void *subject)
{
    g_array_append_vals(table->cells, &(struct cell){.make = make, .subject = subject}, 1);
    table->column = 0;
}

static char *make_text(const void *text, G_GNUC_UNUSED size_t room)
{
    return text_printable(text);
}

static char *make_text_start(const void *text, size_t room)
{
    g_autofree char *printable = text_printable(text);
    return text_fit_start(printable, room);
}

void table_end_row_with_start(struct table *table, const char *text)
{
    table_end_row(table, table->width ? make_text_start : make_text, text);
}

void table_end_row_with_text(struct table *table, const char *text)
{
    table_end_row(table, make_text, text);
}

static void append_spaces(GString *out, size_t count)
{
    g_string_set_size(out, out->len + count);
    memset(out->str + out->len - count, ' ', count);
}

static void append_cell(const struct cell *cell, size_t width, GString *out)
{
    size_t padding = width - cell->width;
    append_spaces(out, cell->is_number ? padding : 0);
    append_coloured(out, cell->colour, cell->text);
    append_spaces(out, GAP + (cell->is_number ? 0 : padding));
}

static void append_last_cell(const struct table *table, const struct cell *cell, size_t used,
                             GString *out)
{
    size_t room = MAX(table->width, used + LEAST_ROOM) - used;
    g_autofree char *text = cell->make(cell->subject, table->width ? room : ROOM_WITHOUT_LIMIT);
    g_autofree char *fitted = table->width ? text_fit(text, room) : NULL;
    append_coloured(out, cell->colour, fitted ? fitted : text);
    g_string_append_c(out, '\n');
}

/* A column that is left out gets a width of 0. Returns the width of those that stay. */
static size_t drop_columns(struct table *table, const bool may_go[], size_t used, size_t room)
{
    for (size_t column = MAX_COLUMNS; table->width && column-- > 0;) {
        if (may_go[column] && used + room > table->width) {
            used -= table->column_widths[column] + GAP;
            table->column_widths[column] = 0;
        }
    }
    return used;
}

static size_t choose_columns(struct table *table)
{
    size_t used = 0;
    for (size_t column = 0; column < MAX_COLUMNS; column++)
        used += table->column_widths[column] ? table->column_widths[column] + GAP : 0;
    used = drop_columns(table, table->is_optional, used, table->wanted_room);
    return drop_columns(table, table->is_dispensable, used, SCANT_ROOM);
}

void table_print(struct table *table, GString *out)
{
    size_t column = 0, used = choose_columns(table);
    for (guint i = 0; i < table->cells->len; i++) {
        const struct cell *cell = &g_array_index(table->cells, struct cell, i);
        if (cell->make)
            append_last_cell(table, cell, used, out);
        else if (table->column_widths[column])
            append_cell(cell, table->column_widths[column], out);
        column = cell->make ? 0 : column + 1;
    }
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_free(table);
}
