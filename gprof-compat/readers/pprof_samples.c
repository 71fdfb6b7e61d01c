#include "readers/pprof_reader.h"

#include "support/intern.h"
#include "support/pool.h"

/* False if one is negative or too large. A quantity that the file lacks is 0. */
static bool read_values(const struct pprof_reader *reader, const Pprof__Sample *sample,
                        int64_t values[QUANTITY_COUNT])
{
    if (sample->n_values != reader->file->n_sample_types)
        return false;
    for (unsigned i = 0; i < QUANTITY_COUNT; i++) {
        const struct value_column *column = &reader->columns[i];
        int64_t value = column->is_present ? sample->values[column->index] : 0;
        if (value < 0 || __builtin_mul_overflow(value, column->scale, &values[i]))
            return false;
    }
    return true;
}

static const char *damage_of(const struct pprof_reader *reader, const Pprof__Sample *sample,
                             int64_t values[QUANTITY_COUNT])
{
    if (!sample)
        return "a sample that cannot be read";
    if (!read_values(reader, sample, values))
        return "a sample with impossible values, such as a difference of profiles has";
    if (reader->is_own && sample->n_location_ids < (values[CALLS] ? 2 : 1))
        return "a sample with too few frames";
    if (reader->is_own && sample->n_location_ids > MAX_STACK_DEPTH)
        return "a stack of more than 1024 frames";
    return NULL;
}

/* Returns the depth. A stack that is too deep keeps both its ends, as the runtime's do. */
static size_t read_stack(struct pprof_reader *reader, const Pprof__Sample *sample,
                         const struct location *frames[MAX_STACK_DEPTH])
{
    enum { MIDDLE = MAX_STACK_DEPTH / 2 };
    size_t depth = MIN(sample->n_location_ids, MAX_STACK_DEPTH);
    size_t excess = sample->n_location_ids - depth;
    for (size_t i = 0; i < depth; i++) {
        uint64_t id = sample->location_ids[i > MIDDLE ? i + excess : i];
        frames[i] = pprof_referred_to(reader, &reader->locations, id)->item;
    }
    if (excess)
        frames[MIDDLE] = profile_location(reader->profile, NULL, 0, intern("[omitted]"));
    if (!depth)
        frames[depth++] = profile_location(reader->profile, NULL, 0, NULL);
    return depth;
}

static bool read_sample(struct pprof_reader *reader, const Pprof__Sample *sample, GError **error)
{
    int64_t values[QUANTITY_COUNT];
    reader->damage = damage_of(reader, sample, values);
    if (reader->damage)
        return true;
    const struct location *frames[MAX_STACK_DEPTH];
    size_t depth = read_stack(reader, sample, frames);
    pprof_read_labels(reader, sample);
    /* Wall time is CPU time, but for samples that name a wait. */
    int64_t waited = reader->labels_of_run->wait ? values[WALL] : 0;
    if (reader->summed_process) {
        process_add_summed(reader->summed_process, values[SAMPLED], values[CALLS]);
        process_add_summed_waiting(reader->summed_process, waited);
    }
    if (reader->has_rank_alone)
        reader->ranked_in_labels += values[SAMPLED];
    const struct labels *labels = reader->labels_of_run;
    struct profile *profile = reader->profile;
    return reader->damage ||
           (tally_add(&profile->samples, labels, frames, depth, values[SAMPLED]) &&
            tally_add(&profile->waits, labels, frames, depth, waited) &&
            profile->waits.total <= INT64_MAX - profile->samples.total &&
            tally_add(&profile->calls, labels, frames, 2, values[CALLS])) ||
           fail_on_overflow(error);
}

bool pprof_read_samples(struct pprof_reader *reader, GError **error)
{
    const Pprof__Profile *file = reader->file;
    struct objalloc *pool = reader->allocator.allocator_data;
    for (size_t i = 0; i < file->n_samples && !reader->damage; i++) {
        void *mark = pool_allocate(pool, 1);
        const Pprof__Sample *sample =
            pprof__sample__unpack(&reader->allocator, file->samples[i].len, file->samples[i].data);
        if (!read_sample(reader, sample, error))
            return false;
        if (sample != reader->first_of_run)
            pool_rewind(pool, mark);
    }
    return true;
}
