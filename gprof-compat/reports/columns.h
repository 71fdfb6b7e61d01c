/* The columns of a report that come before a row's name. */
#ifndef REPORTS_COLUMNS_H
#define REPORTS_COLUMNS_H

#include "reports/report.h"
#include "reports/table.h"

/* Those that apply to the report. The caller frees the array. */
GPtrArray *choose_columns(const struct report *report);

void add_headings(struct table *table, const GPtrArray *columns, const struct report *report);
void add_cells(struct table *table, const GPtrArray *columns, const struct report *report,
               const struct row *row);

#endif
