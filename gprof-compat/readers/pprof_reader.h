/* What the parts of the pprof reader share. */
#ifndef READERS_PPROF_READER_H
#define READERS_PPROF_READER_H

#include "profile.pb-c.h"
#include "readers/readers.h"

/* What the command knows how to use among a sample's values. */
enum quantity { SAMPLED, CALLS, WALL, QUANTITY_COUNT };

/* Where the file has a quantity. */
struct value_column {
    bool is_present;
    size_t index;   /* among a sample's values */
    uint64_t scale; /* from the file's unit to the profile's */
};

struct pprof_reader {
    struct profile *profile;
    const Pprof__Profile *file;
    const char **interned;
    struct catalog mappings, functions, locations; /* of struct by_id */
    struct value_column columns[QUANTITY_COUNT];
    bool is_own;                  /* written by libgmon2 */
    const char *damage;           /* what is wrong with the file, once something is */
    ProtobufCAllocator allocator; /* from a pool */

    /* Samples come in long runs with the same labels. */
    const Pprof__Sample *first_of_run;
    const struct labels *labels_of_run;
    struct process *summed_process; /* whose samples these are, if those labels do not say */

    /* Of the processes that were summed before this file was written: what its comments give to
     * ranks, and what its labels still do. */
    uint64_t ranked_in_comments, ranked_in_labels;
    bool has_rank_alone;
};

struct by_id {
    uint64_t id;
    void *item;
    uint64_t shift; /* from this file's addresses to the profile's */
};

/* pprof_tables.c: references within the file. A wrong one sets damage. */
struct by_id *pprof_with_id(struct catalog *catalog, uint64_t id);
struct by_id *pprof_referred_to(struct pprof_reader *reader, struct catalog *catalog, uint64_t id);
const char *pprof_text(struct pprof_reader *reader, int64_t index);
/* Interned, and NULL if it is empty. */
const char *pprof_kept_text(struct pprof_reader *reader, int64_t index);

/* pprof_types.c: finds the columns, and the sampling period. */
bool pprof_read_types(struct pprof_reader *reader, GError **error);

/* pprof_locations.c: mappings, functions and locations. */
void pprof_read_locations(struct pprof_reader *reader);

/* pprof_labels.c: makes the sample's labels those of the reader's run. */
void pprof_read_labels(struct pprof_reader *reader, const Pprof__Sample *sample);

/* pprof_samples.c */
bool pprof_read_samples(struct pprof_reader *reader, GError **error);

#endif
