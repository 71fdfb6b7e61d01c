/* How long the runs of each region took, from begin to end by the wall clock. */
#ifndef MODEL_TIMINGS_H
#define MODEL_TIMINGS_H

#include "model/profile.h"

/* A value of profile->timings: the runs of one region in one thread. Its labels have no process. */
struct region_runs {
    const struct labels *labels;
    GArray *classes; /* of runs that took about as long as each other, the shortest first */
};

void timings_clear(struct catalog *timings);

/* Keeps those whose labels are in the set. */
void timings_keep(struct catalog *timings, GHashTable *labels);

/* A full profile holds each as a comment that starts with #, which pprof leaves out of its
 * headings. The caller frees it. */
char *region_runs_as_comment(const struct region_runs *runs);

/* Returns false, and adds nothing, for any other comment. */
bool timings_add_comment(struct profile *profile, const char *comment);

/* In nanoseconds. The mean is exact, and the others are within 3%. */
struct timing {
    uint64_t runs, mean, median, p99, longest;
};

/* From a region's path to its struct timing over all threads. The caller frees the table. */
GHashTable *timings_by_path(const struct catalog *timings);

#endif
