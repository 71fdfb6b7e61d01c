#include "readers/pprof_reader.h"

#include "model/summary.h"
#include "model/timings.h"
#include "model/uncounted.h"
#include "support/messages.h"
#include "support/pool.h"

static void *allocate(void *pool, size_t size)
{
    return pool_allocate(pool, size);
}

static void leave_to_pool(G_GNUC_UNUSED void *pool, G_GNUC_UNUSED void *block)
{
}

static void read_comment(struct pprof_reader *reader, const char *comment)
{
    struct profile *profile = reader->profile;
    if (timings_add_comment(profile, comment))
        return;
    struct process read;
    if (uncounted_read_comment(profile, comment))
        return;
    if (!process_from_comment(comment, &read)) {
        summary_add(profile->summary, comment);
        return;
    }
    struct process *process =
        process_in(&profile->processes, read.key.pid, read.key.rank, read.key.command);
    if (process_is_identified(process)) {
        process_add_summed(process, read.summed_time, read.summed_calls);
        process_add_summed_waiting(process, read.summed_waiting);
    }
    if (read.key.rank != NO_RANK)
        reader->ranked_in_comments += read.summed_time;
}

static void read_remarks(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    struct profile *profile = reader->profile;
    for (size_t i = 0; i < file->n_comments_text; i++)
        read_comment(reader, pprof_text(reader, file->comments_text[i]));
    if (file->started_ns > 0 && (!profile->started_ns || file->started_ns < profile->started_ns))
        profile->started_ns = file->started_ns;
    profile->duration_ns = MAX(profile->duration_ns, file->duration_ns);
}

static bool read_message(struct pprof_reader *reader, GError **error)
{
    const Pprof__Profile *file = reader->file;
    struct profile *profile = reader->profile;
    if (!pprof_read_types(reader, error))
        return false;
    profile->kind = PROFILE_FULL;
    pprof_read_locations(reader);
    read_remarks(reader);

    uint64_t weight_before = profile->samples.total + profile->calls.total;
    if (!pprof_read_samples(reader, error))
        return false;
    if (reader->damage)
        return fail(error, "corrupt: it has %s; profile the program again", reader->damage);
    profile->has_summed_ranks |= reader->ranked_in_comments > reader->ranked_in_labels;
    if (file->n_mappings) {
        struct mapping *program = pprof_with_id(&reader->mappings, file->mappings[0]->id)->item;
        program->weight_as_program += profile->samples.total + profile->calls.total - weight_before;
    }
    return true;
}

bool read_pprof(struct profile *profile, const uint8_t *data, size_t size, GError **error)
{
    if (count_pprof_entries(data, size) > MAX_ENTRIES)
        return fail_on_entries(error);
    struct objalloc *pool = pool_new();
    struct pprof_reader reader = {profile, .allocator = {allocate, leave_to_pool, pool}};
    reader.file = pprof__profile__unpack(&reader.allocator, size, data);
    if (!reader.file) {
        pool_free(pool);
        return fail(error, "is not a profile, or is truncated or corrupt; give a gmon.out, or a "
                           "file from 'gmon2 record'");
    }
    reader.interned = g_new0(const char *, reader.file->n_strings + 1);
    catalog_init(&reader.mappings);
    catalog_init(&reader.functions);
    catalog_init(&reader.locations);
    bool complete = read_message(&reader, error);
    catalog_clear(&reader.mappings);
    catalog_clear(&reader.functions);
    catalog_clear(&reader.locations);
    g_free(reader.interned);
    pool_free(pool);
    return complete;
}
