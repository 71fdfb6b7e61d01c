#include "commands/input.h"

#include "commands/commands.h"
#include "commands/ranks.h"
#include "model/labels.h"
#include "model/waits.h"
#include "readers/readers.h"
#include "support/messages.h"
#include "symbols/wide_bins.h"
#include "tail_calls/tail_calls.h"

/* The runtime puts a library's name, such as libfoo.so.1, before that of the executable's file. */
#define LIBRARY_NAME "[^/]*\\.so(?:\\.[0-9]+)*(?:-[0-9a-f]{8})?"

/* A gmon file does not name its binary, so only such names give a glob like *gmon.out away. */
static void require_one_binary(char *const *files)
{
    g_autoptr(GRegex) library = g_regex_new(LIBRARY_NAME "\\.(?=[^/]+$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *files; files++) {
        char *executables_file = g_regex_replace_literal(library, *files, -1, 0, "", 0, NULL);
        const char *other = g_hash_table_lookup(seen, executables_file);
        if (other && !g_str_equal(other, *files))
            fatal("by their names, %s and %s are of different binaries and cannot be summed; give "
                  "them separately",
                  other, *files);
        g_hash_table_insert(seen, executables_file, *files);
    }
}

struct profile *load_profile(char *const *files)
{
    struct profile *profile = profile_new();
    GError *error = NULL;
    if (!read_profile_files(profile, files, g_strv_length((char **)files), &error))
        fatal("%s", error->message);
    if (profile->kind == PROFILE_GMON)
        require_one_binary(files);
    return profile;
}

void require_full_profile(const struct profile *profile, const char *for_what)
{
    if (profile->kind != PROFILE_FULL)
        fatal("a gmon file has no %s; make a full profile with 'gmon2 record' or GMON2_PROFILE",
              for_what);
}

void require_same_event(const struct profile *old, const char *old_file, const struct profile *new,
                        const char *new_file)
{
    if (old->event != new->event)
        fatal("%s and %s measure different events; record both with the same GMON2_EVENT", old_file,
              new_file);
}

/* NULL unless the binary is a library whose gmon file is here. */
static char *file_of_library(const char *binary)
{
    g_autofree char *name = g_path_get_basename(binary);
    g_autofree char *file = g_strconcat(name, "." DEFAULT_GMON_FILE, NULL);
    bool is_library = g_regex_match_simple("^" LIBRARY_NAME "$", name, G_REGEX_RAW, 0);
    return is_library && g_file_test(file, G_FILE_TEST_EXISTS) ? g_steal_pointer(&file) : NULL;
}

char **files_or_default(char **files, const struct input_options *options)
{
    static char *gmon[] = {DEFAULT_GMON_FILE, NULL};
    if (*files)
        return files;
    static char *library[2];
    bool has_program = options->programs && !g_file_test(options->programs[0], G_FILE_TEST_IS_DIR);
    if (has_program && (*library = file_of_library(options->programs[0])))
        return library;
    bool has_gmon = g_file_test(*gmon, G_FILE_TEST_EXISTS);
    bool has_full = g_file_test(DEFAULT_FULL_PROFILE, G_FILE_TEST_EXISTS);
    bool use_gmon = has_program ? has_gmon || !has_full : has_gmon && !has_full;
    return use_gmon ? gmon : files_of_job(DEFAULT_FULL_PROFILE);
}

static wait_reasons parse_reasons(const char *option, char *const *lists)
{
    wait_reasons reasons = 0;
    GError *error = NULL;
    for (; lists && *lists; lists++) {
        if (!parse_wait_reasons(*lists, &reasons, &error))
            fatal_usage("%s %s", option, error->message);
    }
    return reasons;
}

wait_reasons input_reasons_left_out(const struct input_options *options)
{
    wait_reasons kept = parse_reasons("--only-wait", options->only_waits);
    return (kept ? ALL_WAIT_REASONS & ~kept : 0) |
           parse_reasons("--without-wait", options->without_waits);
}

bool input_wants_wall(const struct input_options *options)
{
    return options->wall || options->only_waits || options->without_waits;
}

static void require_waits(const struct profile *profile, char *const *files)
{
    if (!profile->has_waits)
        fatal("%s has no waiting time; record it with 'gmon2 record --wall'", files[0]);
    if (profile->lacks_waits)
        note("warning: some of the files were recorded without --wall, and add only CPU time");
}

bool narrow_profile(struct profile *profile, const struct input_options *options,
                    uint64_t *unselected, GError **error)
{
    if (input_wants_wall(options) && !options->keeps_waits_apart)
        *unselected += profile_measure_wall(profile, input_reasons_left_out(options));
    uint64_t whole = profile->samples.total;
    if (!profile_select(profile, options->thread, options->region, error))
        return false;
    *unselected += whole - profile->samples.total;
    return true;
}

void correct_profile(struct symbolizer *symbolizer, const struct input_options *options)
{
    spread_wide_bins(symbolizer, !options->is_for_other_tool);
    if (!options->ignores_stacks)
        restore_tail_frames(symbolizer);
    if (!options->ignores_callers)
        restore_tail_callers(symbolizer);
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

    if (input_wants_wall(options))
        require_waits(profile, files);

    struct symbolizer *symbolizer = symbolizer_new(profile, options->programs);
    correct_profile(symbolizer, options);

    uint64_t unselected = 0;
    GError *error = NULL;
    if (!narrow_profile(profile, options, &unselected, &error))
        fatal("%s", error->message);
    return (struct input){symbolizer, unselected};
}
