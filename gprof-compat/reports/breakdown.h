/* Self time, inclusive time and calls, summed by a kind of code or of label. */
#ifndef REPORTS_BREAKDOWN_H
#define REPORTS_BREAKDOWN_H

#include "model/timings.h"
#include "symbols/captions.h"
#include "symbols/symbolizer.h"

enum grouping {
    BY_FUNCTION,
    BY_LINE,
    BY_FILE,
    BY_MODULE,
    BY_THREAD,
    BY_REGION,
    BY_PROCESS,
    BY_WAIT
};
enum sorting { SORT_SELF, SORT_TOTAL, SORT_CALLS, SORT_PER_CALL, SORTING_COUNT };

/* Each list ends with NULL. */
extern const char *const GROUPING_NAMES[], *const SORTING_NAMES[];

struct row {
    struct row_key {
        const struct function *function; /* in rows of functions and lines */
        const char *text;                /* the source file, module, thread, region or command */
        size_t number;                   /* the line, or the thread's ID */
        const struct process *process;   /* in rows of processes, but for the rest's */
    } key;
    uint64_t self, total, calls;
    bool has_unknown_calls;
    unsigned depth;           /* in a tree */
    struct timing timing;     /* in rows of regions */
    const void *last_counted; /* so that recursion adds to total once */
};

struct breakdown_options {
    enum grouping by;
    bool with_inlined; /* inlined functions get rows of their own; lines always have them */
    bool self_only;    /* saves looking up outer frames */
};

/* The rows live until exit. */
GPtrArray *break_down(struct symbolizer *symbolizer, struct breakdown_options options);

/* Adds the time of one of the profile's samples to a catalog of rows. */
void break_down_sample(struct symbolizer *symbolizer, struct breakdown_options options,
                       const struct stack *stack, struct catalog *rows);

/* Gives rows to the functions that could not be counted and were never sampled. */
void add_uncounted_rows(struct symbolizer *symbolizer, GPtrArray *rows);

/* The callers (side is CALLER) or callees of a set of functions, with the time and calls that pass
 * between the two. */
GPtrArray *break_down_neighbours(struct symbolizer *symbolizer, GHashTable *centre, unsigned side,
                                 bool with_inlined);

/* Fills in ends[CALLER] and ends[CALLEE]. */
void find_call_ends(struct symbolizer *symbolizer, const struct stack *call, bool with_inlined,
                    const struct function **ends);

struct captions *captions_of_rows(const GPtrArray *rows);

void sort_rows(GPtrArray *rows, enum sorting sorting);

#endif
