#include "readers/readers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "readers/build_stamp.h"
#include "support/intern.h"
#include "support/messages.h"

enum {
    MAX_FILE_SIZE = 1 << 30,
    READ_SIZE = 1 << 16,
    /* The stacks of different processes never add up, so memory would grow with the files. */
    MAX_FILES_KEPT_APART = 32,
};

struct contents {
    uint8_t *data;
    size_t size, capacity;
};

/* A GByteArray would double to 2 GiB just before the limit. */
static bool read_stream(gzFile stream, uint64_t stored_size, struct contents *contents,
                        GError **error)
{
    for (int got = READ_SIZE; got == READ_SIZE;) {
        size_t before = contents->size;
        if (before == contents->capacity) {
            contents->capacity = MIN(2 * before, MAX_FILE_SIZE) + READ_SIZE;
            contents->data = g_realloc(contents->data, contents->capacity);
        }
        got = gzread(stream, contents->data + before, READ_SIZE);
        contents->size += MAX(got, 0);

        int status = Z_OK;
        gzerror(stream, &status);
        if (status == Z_ERRNO)
            return fail(error, "%s", g_strerror(errno));
        if (status != Z_OK)
            return fail(error, "%s; copy it again, or profile the program again",
                        status == Z_BUF_ERROR ? "truncated: its compressed data ends early"
                                              : "corrupt: its compressed data is damaged");
        if (before == 0 && !check_profile_start(contents->data, contents->size, error))
            return false;
        if (MAX(contents->size, stored_size) > MAX_FILE_SIZE)
            return fail(error, "holds more than 1 GiB, the most that gmon2 reads from one file");
    }
    return true;
}

static bool read_file(struct profile *profile, const char *path, GError **error)
{
    struct stat status;
    int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    gzFile stream =
        descriptor >= 0 && fstat(descriptor, &status) == 0 ? gzdopen(descriptor, "rb") : NULL;
    if (!stream)
        return fail(error, "%s%s", g_strerror(errno),
                    errno == ENOENT ? "; 'gmon2 record -- PROG' makes a profile" : "");
    struct contents contents = {0};
    bool complete = read_stream(stream, status.st_size, &contents, error);
    gzclose(stream);
    if (complete)
        read_build_stamp(profile, contents.data, contents.size);
    if (profile->kind == PROFILE_EMPTY || status.st_mtime < profile->written_s)
        profile->written_s = status.st_mtime;
    profile->last_written_s = MAX(profile->last_written_s, status.st_mtime);
    complete = complete && read_profile(profile, contents.data, contents.size, error);
    g_free(contents.data);
    return complete;
}

bool read_profile_file(struct profile *profile, const char *path, GError **error)
{
    g_array_append_vals(profile->file_ranks, &(struct rank_range){NO_RANK, NO_RANK}, 1);
    if (read_file(profile, path, error))
        return true;
    g_prefix_error(error, "%s: ", g_str_equal(path, "-") ? "stdin" : path);
    return false;
}

/* A gmon file holds no rank, but rank 0 writes NAME and rank N writes NAME.N. */
static int64_t rank_by_name(const char *path, GHashTable *paths, GHashTable *stems)
{
    if (g_hash_table_contains(stems, path))
        return 0;
    const char *dot = strrchr(path, '.');
    g_autofree char *stem = dot ? g_strndup(path, dot - path) : NULL;
    return stem && g_hash_table_contains(paths, stem) ? parse_rank(dot + 1) : NO_RANK;
}

/* The paths that end in a dot and a number, without that. */
static GHashTable *stems_of(char *const *paths, size_t count)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        const char *dot = strrchr(paths[i], '.');
        if (dot && parse_rank(dot + 1) != NO_RANK)
            g_hash_table_add(stems, g_strndup(paths[i], dot - paths[i]));
    }
    return stems;
}

bool read_profile_files(struct profile *profile, char *const *paths, size_t count, GError **error)
{
    g_autoptr(GHashTable) stems = stems_of(paths, count);
    g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(all, paths[i]);

    profile->sums_processes = count > MAX_FILES_KEPT_APART;
    for (size_t i = 0; i < count; i++) {
        progress("reading files", i, count);
        uint64_t time = profile->samples.total, calls = profile->calls.total;
        if (!read_profile_file(profile, paths[i], error))
            return false;
        if (profile->kind != PROFILE_GMON)
            continue;
        /* Each gmon file counts as a process, which has the file's name. */
        int64_t rank = rank_by_name(paths[i], all, stems);
        profile_note_rank(profile, rank);
        struct process *process = process_in(&profile->processes, 0, rank, intern(paths[i]));
        if (process_is_identified(process))
            process_add_summed(process, profile->samples.total - time,
                               profile->calls.total - calls);
    }
    return true;
}
