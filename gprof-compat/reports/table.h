/* Aligned columns that fit a terminal: numbers, then text. */
#ifndef REPORTS_TABLE_H
#define REPORTS_TABLE_H

#include <stddef.h>

#include "support/colour.h"

enum { ALL_ROWS = 0 };

/* The columns of the terminal on this descriptor, or $COLUMNS; 0 for no limit. */
size_t terminal_width(int descriptor);

struct table *table_new(size_t width);

/* Cells come row by row, and are the table's to free. The first row is the heading. */
void table_add_number(struct table *table, char *text);
void table_add_text(struct table *table, char *printable);

/* The column of the cell just added may be left out, from the right, to make room for the last. */
void table_make_optional(struct table *table);
/* Likewise, but after all of those, and only if the last would have hardly any room. */
void table_make_dispensable(struct table *table);

/* Asks for more room for the last column, at the cost of optional ones. */
void table_want_more_room(struct table *table, size_t more);

/* Of the cell just added, or of the whole row that was just ended. */
void table_colour_cell(struct table *table, enum colour colour);
void table_colour_row(struct table *table, enum colour colour);

/* The last cell of a row, which is worked out once the room for it is known. */
typedef char *(*cell_maker)(const void *subject, size_t room);
void table_end_row(struct table *table, cell_maker make, const void *subject);
void table_end_row_with_text(struct table *table, const char *text);
/* Text that is too wide loses its end, not its start. */
void table_end_row_with_start(struct table *table, const char *text);

/* Frees the table. */
void table_print(struct table *table, GString *out);

#endif
