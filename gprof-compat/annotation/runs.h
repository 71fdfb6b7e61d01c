/* How often each line ran, from the counts of basic blocks. */
#ifndef ANNOTATION_RUNS_H
#define ANNOTATION_RUNS_H

#include "symbols/symbolizer.h"

struct line_runs {
    struct {
        const char *file;
        size_t line;
    } key;
    uint64_t runs;
};

/* Of struct line_runs; NULL if no blocks were counted. The result lives until exit. */
const struct catalog *count_runs(struct symbolizer *symbolizer);

#endif
