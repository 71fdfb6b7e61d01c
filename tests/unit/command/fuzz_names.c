#include "fuzz_names.h"

#include <unistd.h>

#include "symbols/names.h"
#include "symbols/perf_map.h"
#include "symbols/stored.h"

static void check_names(const struct function *function)
{
    enum { WIDTH = 30 };
    g_autofree char *full = function_name(function);
    g_autofree char *shortened = function_short_name(function, WIDTH);
    g_assert_true(function_is_named(function, full));
    g_assert_true(g_utf8_validate(shortened, -1, NULL));
    g_assert_null(strpbrk(shortened, "\n\033"));
}

void check_stored_frames(struct profile *profile)
{
    CATALOG_EACH(const struct location, location, &profile->locations)
    {
        const struct stored_frames *stored = location->stored;
        if (!stored)
            continue;
        g_autoptr(GArray) frames = stored_frames_in(stored_function("prog", stored), stored);
        const struct stored_frames *again = store_frames(profile, frames);
        g_assert_cmpuint(again->count, ==, stored->count);
        for (guint i = 0; i < frames->len; i++) {
            check_names(g_array_index(frames, struct frame, i).function);
            g_assert_true(again->frames[i].place.file == stored->frames[i].place.file);
            g_assert_cmpuint(again->frames[i].place.line, ==, stored->frames[i].place.line);
        }
    }
}

unsigned name_from_perf_map(const uint8_t *data, size_t size)
{
    static const uint64_t ADDRESSES[] = {1, 0x1000, 0x1040, 0x1060, 0x1080, UINT64_MAX};
    g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", getpid());
    g_assert_true(g_file_set_contents_full(path, (const char *)data, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    struct profile *profile = profile_new();
    const struct mapping *mapping = profile_mapping(profile, path, "", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(ADDRESSES); i++)
        profile_location(profile, mapping, ADDRESSES[i], NULL);
    name_generated_code(profile);
    unlink(path);
    unsigned listed = 0;
    CATALOG_EACH(const struct location, location, &profile->locations)
    {
        g_assert_nonnull(location->stored);
        const char *symbol = stored_holder(location->stored)->symbol;
        g_assert_true(*symbol);
        listed += !g_str_equal(symbol, GENERATED_CODE);
    }
    check_stored_frames(profile);
    profile_free(profile);
    return listed;
}
