#include "readers/readers.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "model/gmon_format.h"
#include "readers/build_stamp.h"
#include "support/intern.h"
#include "support/messages.h"

enum {
    MAX_FILE_SIZE = 1 << 30,
    READ_SIZE = 1 << 16,
    /* The stacks of different processes never add up, so memory would grow with the files. */
    MAX_FILES_KEPT_APART = 32,
    LENGTH_DELIMITED = 2,
    VARINT = 0,
};

bool fail_on_overflow(GError **error)
{
    return fail(error, "corrupt: its counts add up to more than 2^63; profile the program again");
}

bool fail_on_other_event(const struct profile *profile, const char *event, GError **error)
{
    return fail(error, "measures %s, but the files before it measure %s; give them separately",
                event ? event : "CPU time", profile->event ? profile->event : "CPU time");
}

static bool starts_with(const GByteArray *contents, const char *magic)
{
    return contents->len >= strlen(magic) && memcmp(contents->data, magic, strlen(magic)) == 0;
}

/* Protocol buffers have no magic number, but their first byte names a field and its type. */
static bool might_be_pprof(const GByteArray *contents)
{
    unsigned field = contents->data[0] >> 3, type = contents->data[0] & 7;
    return field >= 1 && field <= 15 && (type == LENGTH_DELIMITED || type == VARINT);
}

static bool check_start(const GByteArray *contents, GError **error)
{
    if (contents->len == 0)
        return fail(error, "is empty; the disk may have been full, so profile the program again");
    if (starts_with(contents, ELFMAG))
        return fail(error, "is a program, not a profile; name programs with --exe");
    if (!starts_with(contents, GMON_COOKIE) && !might_be_pprof(contents))
        return fail(error, "is not a profile; give a gmon.out, or a file from 'gmon2 record'");
    return true;
}

static bool read_stream(gzFile stream, GByteArray *contents, GError **error)
{
    for (int got = READ_SIZE; got == READ_SIZE;) {
        guint before = contents->len;
        g_byte_array_set_size(contents, before + READ_SIZE);
        got = gzread(stream, contents->data + before, READ_SIZE);
        g_byte_array_set_size(contents, before + MAX(got, 0));

        int status = Z_OK;
        gzerror(stream, &status);
        if (status == Z_ERRNO)
            return fail(error, "%s", g_strerror(errno));
        if (status != Z_OK)
            return fail(error, "%s; copy it again, or profile the program again",
                        status == Z_BUF_ERROR ? "truncated: its compressed data ends early"
                                              : "corrupt: its compressed data is damaged");
        if (before == 0 && !check_start(contents, error))
            return false;
        if (contents->len > MAX_FILE_SIZE)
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
    g_autoptr(GByteArray) contents = g_byte_array_new();
    bool complete = read_stream(stream, contents, error);
    gzclose(stream);
    if (!complete)
        return false;
    read_build_stamp(profile, contents->data, contents->len);
    if (profile->kind == PROFILE_EMPTY || status.st_mtime < profile->written_s)
        profile->written_s = status.st_mtime;

    bool is_gmon = starts_with(contents, GMON_COOKIE);
    if (profile->kind == (is_gmon ? PROFILE_FULL : PROFILE_GMON))
        return fail(error, "gmon files and full profiles cannot be summed; convert the full ones "
                           "with 'gmon2 export --format gmon'");
    return (is_gmon ? read_gmon : read_pprof)(profile, contents->data, contents->len, error);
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
