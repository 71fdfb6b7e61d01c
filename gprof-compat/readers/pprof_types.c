#include "readers/pprof_reader.h"

#include "support/messages.h"

bool pprof_read_types(struct pprof_reader *reader, GError **error)
{
    const Pprof__Profile *file = reader->file;
    bool has_wall = file->n_sample_types == WALL + 1 &&
                    g_str_equal(pprof_text(reader, file->sample_types[WALL]->type_text), "wall");
    if ((file->n_sample_types != CALLS + 1 && !has_wall) ||
        !g_str_equal(pprof_text(reader, file->sample_types[CALLS]->type_text), "calls"))
        return fail(error, "is not a profile of libgmon2's, or is truncated; for other pprof "
                           "files, use 'go tool pprof'");
    reader->columns[SAMPLED] = (struct value_column){true, SAMPLED, 1};
    reader->columns[CALLS] = (struct value_column){true, CALLS, 1};
    reader->columns[WALL] = (struct value_column){has_wall, WALL, 1};
    reader->profile->has_waits |= has_wall;
    reader->profile->lacks_waits |= !has_wall;
    const Pprof__ValueType *type = file->sample_types[SAMPLED];
    bool is_time = g_str_equal(pprof_text(reader, type->unit_text), "nanoseconds");
    const char *event = is_time ? NULL : pprof_kept_text(reader, type->type_text);
    if (file->period <= 0 || (!event && file->period > NS_PER_SECOND)) {
        reader->damage = "an impossible sampling period";
        return true;
    }
    uint32_t rate = event ? 1 : (NS_PER_SECOND + file->period / 2) / file->period;
    return profile_add_sampling(reader->profile, event, file->period, rate) ||
           fail_on_other_event(reader->profile, event, error);
}
