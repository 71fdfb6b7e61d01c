/* The sum of any number of profile files, by address. It knows no file format and no binary. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/process.h"
#include "model/stored_frames.h"
#include "model/tally.h"
#include "support/times.h"

enum { MAX_GMON_RATE = 99999 }; /* above it, gprof's banner turns to exponent form */

/* Every string here is from intern(), so equal strings are equal pointers. */

/* A stretch of code from one binary, at the address it had in the first file that named it. */
struct mapping {
    struct {
        uint64_t file_offset;
        const char *identity, *build_id;
    } key;
    const char *path;
    uint64_t start, limit;
    uint64_t weight_as_program; /* time and calls of the processes whose executable it was */
    bool is_uncounted;          /* `record --calls` could count none of its functions */
};

struct location {
    struct {
        uint64_t address; /* within the instruction */
        const struct mapping *mapping;
        const char *marker; /* a name that stands for no code, such as "[truncated]" */
        const struct stored_frames *frames; /* only where the address does not tell the code */
    } key;
    const struct stored_frames *stored; /* NULL unless a file described it */
    bool is_uncounted; /* it starts a function that `record --calls` could not count */
};

static inline const char *location_stored_symbol(const struct location *location)
{
    return location->stored ? stored_holder(location->stored)->symbol : NULL;
}

/* An absent label is 0 or NULL. */
struct labels {
    int64_t thread_id;
    const struct process *process;
    const char *wait; /* why the thread did not run; see waits.h */
    const char *thread_name, *region, *region_path;
};

/* Both are NO_RANK if there is none. */
struct rank_range {
    int64_t lowest, highest;
};

struct gmon_layout {
    unsigned pointer_size;
    bool big_endian;
};

static inline bool gmon_layouts_equal(struct gmon_layout a, struct gmon_layout b)
{
    return a.pointer_size == b.pointer_size && a.big_endian == b.big_endian;
}

/* Histograms of `bins` bins, which follow each other every `span` bytes from `low`. */
struct gmon_grid {
    uint64_t low, span, bins;
};

enum profile_kind { PROFILE_EMPTY, PROFILE_GMON, PROFILE_FULL };

struct profile {
    enum profile_kind kind;
    const char *event;      /* NULL for CPU time, which is held in nanoseconds */
    uint64_t period;        /* what one sample is worth */
    uint32_t rate;          /* samples per second; of several, one that expresses them all */
    int64_t started_ns;     /* by the calendar */
    int64_t duration_ns;    /* by the wall clock */
    int64_t written_s;      /* when the oldest file was last changed */
    int64_t last_written_s; /* and the newest; 0 if there is no file */

    uint32_t build_stamp; /* of gmon files that the runtime wrote; else 0 */
    bool has_several_builds;

    /* Labels lose their thread ID and process, so that the stacks of many processes add up. */
    bool sums_processes;
    bool keeps_ranks;      /* even then */
    bool has_summed_ranks; /* some file had its ranks' stacks summed before it was read */
    GArray *file_ranks;    /* the struct rank_range of each file that was read */

    struct catalog mappings, locations, stored_frames, labels, processes;
    struct tally samples, calls, blocks;
    struct summary *summary;
    size_t uncounted_marks; /* how often an is_uncounted has been set */
    struct catalog timings; /* see timings.h */

    /* With samples, they total at most INT64_MAX. Only these have `wait` among their labels. */
    struct tally waits;
    bool has_waits;              /* they were recorded, though there may be none */
    bool lacks_waits;            /* some file was recorded without them */
    bool measures_wall;          /* they have been moved into the samples */
    struct catalog idle_threads; /* see idle_threads.h */

    /* A gmon profile has one mapping and link-time addresses, and its samples have one frame. */
    struct gmon_layout layout;
    bool has_wide_bins; /* such a sample has two frames: the bin's first and last byte */
    bool is_foreign;    /* a file is from neither glibc nor libgmon2 */
    bool gprof_can_sum; /* gprof gets this very profile from the files */
    struct gmon_grid first_grid;
    struct gmon_grid grid_to_write; /* all zero for the runtime's */
    uint32_t events_per_count;      /* where the amounts are finer than the unit in `event` */
};

struct profile *profile_new(void);
struct profile *profile_new_gmon(struct gmon_layout layout, const struct profile *sampled_like);
void profile_make_gmon(struct profile *profile, struct gmon_layout layout);
void profile_free(struct profile *profile);

/* One build of a binary is one mapping, wherever it was loaded and from whatever directory. */
struct mapping *profile_mapping(struct profile *profile, const char *path, const char *build_id,
                                uint64_t file_offset);
struct location *profile_location(struct profile *profile, const struct mapping *mapping,
                                  uint64_t address, const char *marker);
/* A location that is known by its frames, as those of an interpreter's profile are. */
struct location *profile_described_location(struct profile *profile, const struct mapping *mapping,
                                            uint64_t address, const struct stored_frames *frames);
/* count is 1 to MAX_INLINE_DEPTH + 1. */
const struct stored_frames *profile_stored_frames(struct profile *profile,
                                                  const struct stored_frame *frames, size_t count);
const struct labels *profile_labels(struct profile *profile, struct labels labels);

/* Notes that the file being read has this rank in it. */
void profile_note_rank(struct profile *profile, int64_t rank);

/* Returns a profile that holds the samples, calls, labels and summary. This one keeps its mappings
 * and locations, and so its symbolizer, while files are read into it again. */
struct profile *profile_take_contents(struct profile *profile);
/* Undoes that. It frees `contents`, and what has been read meanwhile. */
void profile_return_contents(struct profile *profile, struct profile *contents);

/* The busiest executable, or NULL if there are no mappings. */
const struct mapping *profile_program(const struct profile *profile);

/* Notes how a further file was sampled. False if it measures something else. */
bool profile_add_sampling(struct profile *profile, const char *event, uint64_t period,
                          uint32_t rate);

/* The number of samples that an amount stands for; at least one. */
static inline uint64_t profile_samples_in(const struct profile *profile, uint64_t amount)
{
    return MAX((amount + profile->period / 2) / profile->period, 1);
}

/* For gmon profiles. Each returns false if the total would no longer fit in a file. */
bool profile_add_sample_at(struct profile *profile, uint64_t address, uint64_t amount);
bool profile_add_wide_bin(struct profile *profile, uint64_t first, uint64_t last, uint64_t amount);
bool profile_add_call_at(struct profile *profile, uint64_t caller, uint64_t callee, uint64_t count);
bool profile_add_block_at(struct profile *profile, uint64_t address, uint64_t count);

#endif
