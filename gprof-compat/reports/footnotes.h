/* What is said about a whole profile, above and below a table. */
#ifndef REPORTS_FOOTNOTES_H
#define REPORTS_FOOTNOTES_H

#include "model/profile.h"
#include "reports/table.h"

#define UNKNOWN_CALLS_LEGEND "? stands for calls that 'record --calls' could not count.\n"

/* One line: the time sampled and the calls counted. */
void append_totals(const struct profile *profile, GString *out);

/* What the runtime could not record, or only coarsely. */
void append_losses(const struct profile *profile, GString *out);

/* Where the run's time went, the losses, and what a gmon file cannot tell. */
void append_footnotes(const struct profile *profile, GString *out);

/* The CPU time that the footnotes say is in no row. */
uint64_t time_in_no_row(const struct profile *profile);

/* A row of an indented list of amounts. `where` must outlive the table. */
void add_rest(struct table *table, const struct profile *profile, uint64_t amount,
              const char *where);

#endif
