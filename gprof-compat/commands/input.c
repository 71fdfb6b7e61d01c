#include "commands/input.h"

#include "commands/commands.h"
#include "model/labels.h"
#include "readers/readers.h"
#include "support/messages.h"

struct profile *load_profile(char *const *files)
{
    struct profile *profile = profile_new();
    GError *error = NULL;
    if (!read_profile_files(profile, files, g_strv_length((char **)files), &error))
        fatal("%s", error->message);
    return profile;
}

void require_full_profile(const struct profile *profile, const char *for_what)
{
    if (profile->kind != PROFILE_FULL)
        fatal("a gmon file has no %s; make a full profile with 'gmon2 record' or GMON2_PROFILE",
              for_what);
}

char **files_or_default(char **files, const struct input_options *options)
{
    static char *gmon[] = {DEFAULT_GMON_FILE, NULL}, *full[] = {DEFAULT_FULL_PROFILE, NULL};
    if (*files)
        return files;
    bool has_gmon = g_file_test(*gmon, G_FILE_TEST_EXISTS);
    bool has_full = g_file_test(*full, G_FILE_TEST_EXISTS);
    bool use_gmon = options->programs ? has_gmon || !has_full : has_gmon && !has_full;
    return use_gmon ? gmon : full;
}

struct input load_input(char **files, const struct input_options *options)
{
    files = files_or_default(files, options);
    struct profile *profile = load_profile(files);
    if (profile->kind == PROFILE_GMON && (!options->programs || options->programs[1]))
        fatal("%s is a gmon file, which does not name its program; give that with one --exe PROG",
              files[0]);
    if (options->thread || options->region)
        require_full_profile(profile, "threads or regions");

    uint64_t whole = profile->samples.total;
    GError *error = NULL;
    if (!profile_select(profile, options->thread, options->region, &error))
        fatal("%s", error->message);
    return (struct input){symbolizer_new(profile, options->programs),
                          whole - profile->samples.total};
}
