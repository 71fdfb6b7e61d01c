#include "readers/pprof_reader.h"

#include "support/intern.h"
#include "support/messages.h"

enum { ASSUMED_PERIOD_NS = 1000000 };

/* What a file is sampled in. */
struct measure {
    size_t index;
    uint64_t scale;
    const char *event;
    int64_t period; /* in the profile's unit; 0 if it is unknown */
};

static const char *name_of(struct pprof_reader *reader, const Pprof__ValueType *type)
{
    return type ? pprof_text(reader, type->type_text) : "";
}

static const char *unit_of(struct pprof_reader *reader, const Pprof__ValueType *type)
{
    return type ? pprof_text(reader, type->unit_text) : "";
}

/* 0 if it is no unit of time. */
static int64_t nanoseconds_in(const char *unit)
{
    static const char *const NAMES[][3] = {{"nanoseconds", "nanosecond", "ns"},
                                           {"microseconds", "microsecond", "us"},
                                           {"milliseconds", "millisecond", "ms"},
                                           {"seconds", "second", "s"}};
    int64_t size = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++, size *= 1000) {
        for (size_t j = 0; j < G_N_ELEMENTS(NAMES[i]); j++) {
            if (g_ascii_strcasecmp(unit, NAMES[i][j]) == 0)
                return size;
        }
    }
    return 0;
}

/* 0 unless the type is CPU time. */
static int64_t cpu_unit_of(struct pprof_reader *reader, const Pprof__ValueType *type)
{
    return strcasestr(name_of(reader, type), "cpu") ? nanoseconds_in(unit_of(reader, type)) : 0;
}

/* CPU time is a column, or else a count of samples whose period is CPU time. */
static bool find_cpu_time(struct pprof_reader *reader, struct measure *measure)
{
    const Pprof__Profile *file = reader->file;
    int64_t period = 0;
    if (file->period > 0 && file->period <= NS_PER_SECOND)
        period = file->period * nanoseconds_in(unit_of(reader, file->period_type));
    if (period > NS_PER_SECOND)
        period = 0;
    for (size_t i = 0; i < file->n_sample_types; i++) {
        *measure = (struct measure){i, cpu_unit_of(reader, file->sample_types[i]), NULL, period};
        if (measure->scale)
            return true;
    }
    bool counts_cpu = period && cpu_unit_of(reader, file->period_type);
    for (size_t i = 0; counts_cpu && i < file->n_sample_types; i++) {
        *measure = (struct measure){i, period, NULL, period};
        if (g_ascii_strcasecmp(unit_of(reader, file->sample_types[i]), "count") == 0 ||
            strcasestr(name_of(reader, file->sample_types[i]), "sample"))
            return true;
    }
    return false;
}

static bool is_memory(struct pprof_reader *reader, const Pprof__ValueType *type)
{
    return g_ascii_strcasecmp(unit_of(reader, type), "bytes") == 0;
}

/* The column that pprof itself would show, under its own name and in its own unit. */
static bool find_event(struct pprof_reader *reader, struct measure *measure, GError **error)
{
    const Pprof__Profile *file = reader->file;
    const char *wanted = pprof_text(reader, file->default_sample_type_text);
    size_t index = 0;
    while (index + 1 < file->n_sample_types &&
           !g_str_equal(name_of(reader, file->sample_types[index]), wanted))
        index++;
    if (is_memory(reader, file->period_type) || is_memory(reader, file->sample_types[index]))
        return fail(error, "is a profile of memory, not of CPU time; use 'go tool pprof'");
    const char *name = name_of(reader, file->sample_types[index]);
    const char *unit = unit_of(reader, file->sample_types[index]);
    bool is_count = !*unit || g_str_equal(unit, "count") || g_str_equal(unit, name);
    g_autofree char *event = g_strjoin(" ", *name ? name : "samples", is_count ? NULL : unit, NULL);
    bool has_period = file->period > 0 && g_str_equal(name_of(reader, file->period_type), name) &&
                      g_str_equal(unit_of(reader, file->period_type), unit);
    *measure = (struct measure){index, 1, intern(event), has_period ? file->period : 1};
    return true;
}

static bool has_column(struct pprof_reader *reader, size_t index, const char *name)
{
    return index < reader->file->n_sample_types &&
           g_str_equal(name_of(reader, reader->file->sample_types[index]), name);
}

/* Another profiler may have a column of calls too, but for whole stacks and among other types. */
static bool has_own_columns(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    return has_column(reader, CALLS, "calls") &&
           (file->n_sample_types == WALL || has_column(reader, WALL, "wall")) &&
           nanoseconds_in(unit_of(reader, file->sample_types[SAMPLED])) <= 1;
}

static struct measure own_measure(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    const Pprof__ValueType *type = file->sample_types[SAMPLED];
    bool is_time = g_str_equal(unit_of(reader, type), "nanoseconds");
    const char *event = is_time ? NULL : pprof_kept_text(reader, type->type_text);
    if (file->period <= 0 || (!event && file->period > NS_PER_SECOND))
        reader->damage = "an impossible sampling period";
    return (struct measure){SAMPLED, 1, event, reader->damage ? 1 : file->period};
}

bool pprof_read_types(struct pprof_reader *reader, GError **error)
{
    if (!reader->file->n_sample_types)
        return fail(error, "is not a profile, or is truncated: it has no sample types");
    reader->is_own = has_own_columns(reader);
    struct measure measure;
    if (reader->is_own)
        measure = own_measure(reader);
    else if (!find_cpu_time(reader, &measure) && !find_event(reader, &measure, error))
        return false;
    reader->columns[SAMPLED] = (struct value_column){true, measure.index, measure.scale};
    reader->columns[CALLS] = (struct value_column){reader->is_own, CALLS, 1};
    bool has_wall = reader->is_own && has_column(reader, WALL, "wall");
    reader->columns[WALL] = (struct value_column){has_wall, WALL, 1};
    reader->profile->has_waits |= has_wall;
    reader->profile->lacks_waits |= !has_wall;

    uint64_t period = measure.period ? measure.period : ASSUMED_PERIOD_NS;
    uint32_t rate = measure.event ? 1 : (NS_PER_SECOND + period / 2) / period;
    return profile_add_sampling(reader->profile, measure.event, period, rate) ||
           fail_on_other_event(reader->profile, measure.event, error);
}
