/* Prints the rows of a breakdown. */
#ifndef REPORTS_REPORT_H
#define REPORTS_REPORT_H

#include "reports/call_tree.h"
#include "reports/spread.h"

struct report {
    struct symbolizer *symbolizer;
    GPtrArray *rows; /* sorted */
    struct captions *captions;
    enum grouping by;
    enum shape shape;
    double least_percent; /* of a tree's branches */
    const char *row_heading;
    size_t limit; /* or ALL_ROWS */
    bool full_names, shows_per_call, lists_waits;
    bool calls_only;     /* a gmon file cannot tell what time passed between two functions */
    uint64_t unselected; /* the time that --thread and --region left out */
    uint64_t unfocused;  /* likewise, --focus and --ignore */
    uint64_t unmatched;  /* the self time of the rows that --match left out */
    size_t ranks;        /* in the profile */
    const struct spreads *spreads; /* NULL unless the rows are split over ranks */
    bool spread_is_of_total;       /* the text has room for one kind of time */
};

static inline size_t report_shown_rows(const struct report *report)
{
    return report->limit ? MIN(report->limit, report->rows->len) : report->rows->len;
}

GString *report_as_text(const struct report *report);
GString *report_as_json(const struct report *report);

/* The few lines that follow a recording. */
GString *report_hottest_lines(struct symbolizer *symbolizer, size_t width);

#endif
