#include "readers/readers.h"

#include <elf.h>

#include "support/messages.h"

static bool is_whole_pprof(const uint8_t *data, size_t size)
{
    return may_begin_pprof(data, size) && count_pprof_entries(data, size);
}

/* Those with a magic number come first. The last row only explains what is wrong. */
static const struct format {
    bool (*may_begin)(const uint8_t *data, size_t size);
    bool (*is)(const uint8_t *data, size_t size);
    bool (*read)(struct profile *profile, const uint8_t *data, size_t size, GError **error);
    enum profile_kind kind;
} FORMATS[] = {
    {is_gmon, is_gmon, read_gmon, PROFILE_GMON},
    {is_bsd44_gmon, is_bsd44_gmon, read_bsd_gmon, PROFILE_GMON},
    {is_gperftools, is_gperftools, read_gperftools, PROFILE_FULL},
    {may_begin_pprof, is_whole_pprof, read_pprof, PROFILE_FULL},
    {may_begin_old_bsd_gmon, is_old_bsd_gmon, read_bsd_gmon, PROFILE_GMON},
    {may_begin_pprof, may_begin_pprof, read_pprof, PROFILE_FULL},
};

static bool fail_as_unknown(GError **error)
{
    return fail(error, "is not a profile; give a gmon.out, a pprof file, or a file from 'gmon2 "
                       "record'");
}

bool check_profile_start(const uint8_t *data, size_t size, GError **error)
{
    if (size == 0)
        return fail(error, "is empty; the disk may have been full, so profile the program again");
    if (size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0)
        return fail(error, "is a program, not a profile; name programs with --exe");
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (FORMATS[i].may_begin(data, size))
            return true;
    }
    return fail_as_unknown(error);
}

bool read_profile(struct profile *profile, const uint8_t *data, size_t size, GError **error)
{
    for (const struct format *format = FORMATS; format < FORMATS + G_N_ELEMENTS(FORMATS);
         format++) {
        if (!format->is(data, size))
            continue;
        if (profile->kind != PROFILE_EMPTY && profile->kind != format->kind)
            return fail(error, "gmon files and full profiles cannot be summed; convert the full "
                               "ones with 'gmon2 export --format gmon'");
        return format->read(profile, data, size, error);
    }
    return fail_as_unknown(error);
}
