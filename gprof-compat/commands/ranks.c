#include "commands/ranks.h"

#include <sys/stat.h>

#include "model/labels.h"
#include "readers/readers.h"
#include "support/messages.h"
#include "support/order.h"

bool gets_rank_suffix(const char *pattern)
{
    bool is_device = g_str_has_prefix(pattern, "/dev/") && !g_str_has_prefix(pattern, "/dev/shm/");
    return !is_device && !strstr(pattern, "%r");
}

char *file_of_rank(const char *pattern, unsigned rank)
{
    g_autofree char *digits = g_strdup_printf("%u", rank);
    GString *path = g_string_new(pattern);
    g_string_replace(path, "%r", digits, 0);
    if (rank && gets_rank_suffix(pattern))
        g_string_append_printf(path, ".%s", digits);
    return g_string_free(path, FALSE);
}

/* The files PATH.N. The path has no directory. */
static GPtrArray *numbered_files(const char *path)
{
    GPtrArray *files = g_ptr_array_new();
    g_autofree char *prefix = g_strconcat(path, ".", NULL);
    g_autoptr(GDir) directory = g_dir_open(".", 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (g_str_has_prefix(name, prefix) && parse_rank(name + strlen(prefix)) > 0)
            g_ptr_array_add(files, g_strdup(name));
    }
    return files;
}

/* When rank 0 began, in nanoseconds since 1970; 0 if the file is not of that rank alone. */
static int64_t start_of_job(const char *path)
{
    struct profile *profile = profile_new();
    bool is_read =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && read_profile_file(profile, path, NULL);
    bool is_first_rank =
        is_read && g_array_index(profile->file_ranks, struct rank_range, 0).highest == 0;
    int64_t started = is_first_rank ? profile->started_ns : 0;
    profile_free(profile);
    return started;
}

static bool is_written_since(const char *path, int64_t time_ns)
{
    struct stat status;
    return stat(path, &status) == 0 && nanoseconds_of(status.st_mtim) >= time_ns;
}

static int compare_names(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

char **files_of_job(char *path)
{
    g_autoptr(GPtrArray) numbered = numbered_files(path);
    g_ptr_array_sort(numbered, compare_names);
    int64_t started = numbered->len ? start_of_job(path) : 0;
    GPtrArray *files = g_ptr_array_new();
    g_ptr_array_add(files, path);
    ARRAY_EACH(char, name, numbered) {
        if (started && is_written_since(name, started))
            g_ptr_array_add(files, name);
        else
            g_free(name);
    }
    guint older = numbered->len - (files->len - 1);
    if (started && older)
        note("%u of the files %s.N are older than rank 0's run, and are left out; give %s* to "
             "read all",
             older, path, path);
    g_ptr_array_add(files, NULL);
    return (char **)g_ptr_array_free(files, FALSE);
}

struct ranked_file {
    struct rank_range ranks;
    const char *path;
};

static int compare_lowest_ranks(const void *first, const void *second)
{
    const struct ranked_file *a = first, *b = second;
    return ORDER(a->ranks.lowest, b->ranks.lowest);
}

/* Of struct ranked_file, by their lowest rank. NULL if one cannot be read twice. */
static GArray *files_by_rank(const struct profile *profile, char *const *files)
{
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(struct ranked_file));
    for (guint i = 0; files[i]; i++) {
        struct ranked_file file = {g_array_index(profile->file_ranks, struct rank_range, i),
                                   files[i]};
        if (file.ranks.lowest == NO_RANK)
            continue;
        if (g_str_equal(file.path, "-") || !g_file_test(file.path, G_FILE_TEST_IS_REGULAR)) {
            note("the rows are not split over ranks, because %s cannot be read a second time",
                 file.path);
            return NULL;
        }
        g_array_append_val(ranked, file);
    }
    g_array_sort(ranked, compare_lowest_ranks);
    return g_steal_pointer(&ranked);
}

/* Reads files from `next` on until each rank in them is whole. Returns the first that is left. */
static const struct ranked_file *read_whole_ranks(struct profile *profile,
                                                  const struct ranked_file *next,
                                                  const struct ranked_file *end)
{
    profile->sums_processes = profile->keeps_ranks = true;
    int64_t highest = next->ranks.highest;
    /* A gmon file's samples all get the first labels. */
    if (profile->kind == PROFILE_GMON)
        profile_labels(
            profile, (struct labels){.process = process_in(&profile->processes, 0, highest, NULL)});
    guint mappings = profile->mappings.values->len;
    for (; next < end && next->ranks.lowest <= highest; next++) {
        GError *error = NULL;
        if (!read_profile_file(profile, next->path, &error))
            fatal("%s", error->message);
        if (profile->mappings.values->len != mappings)
            fatal("%s changed while it was being read; wait for the job to end", next->path);
        highest = MAX(highest, next->ranks.highest);
    }
    return next;
}

struct spreads *spread_over_ranks(struct symbolizer *symbolizer, struct breakdown_options options,
                                  char *const *files, const struct input_options *selection)
{
    struct profile *profile = symbolizer->profile;
    if (profile->has_summed_ranks) {
        note("the rows are not split over ranks, because 'gmon2 merge' has summed more than 32; "
             "give the ranks' own files");
        return NULL;
    }
    struct spreads *spreads = spreads_new(count_ranks(&profile->processes));
    if (profile->kind == PROFILE_FULL && !profile->sums_processes) {
        spreads_add(spreads, symbolizer, options);
        return spreads;
    }

    /* The sum has lost the ranks. Only now are the functions known, so that a rank can be read,
     * reduced to its rows and dropped. */
    g_autoptr(GArray) ranked = files_by_rank(profile, files);
    if (!ranked)
        return NULL;
    const struct ranked_file *first = (const struct ranked_file *)ranked->data;
    for (const struct ranked_file *next = first, *end = first + ranked->len; next < end;) {
        progress("comparing ranks", next - first, ranked->len);
        struct profile *sum = profile_take_contents(profile);
        next = read_whole_ranks(profile, next, end);
        correct_profile(symbolizer, selection);
        if (narrow_profile(profile, selection, &(uint64_t){0}, NULL))
            spreads_add(spreads, symbolizer, options);
        profile_return_contents(profile, sum);
    }
    return spreads;
}
