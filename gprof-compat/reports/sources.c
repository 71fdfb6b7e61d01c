#include "reports/sources.h"

#include <sys/stat.h>

#include "support/messages.h"
#include "support/text.h"

enum { MAX_SOURCE_MIB = 64, BYTES_PER_MIB = 1 << 20, TAB_WIDTH = 8 };

struct sources {
    const struct profile *profile;
    char *const *directories;
    GHashTable *by_file;
};

struct sources *sources_new(const struct profile *profile, char *const *directories)
{
    static char *const NONE[] = {NULL};
    struct sources *sources = g_new(struct sources, 1);
    *sources =
        (struct sources){profile, directories ? directories : NONE, g_hash_table_new(NULL, NULL)};
    for (char *const *directory = sources->directories; *directory; directory++) {
        if (!g_file_test(*directory, G_FILE_TEST_IS_DIR))
            fatal("--source-dir takes a directory, and %s is none", *directory);
    }
    return sources;
}

static char *file_in(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

/* The longest end of the path wins, so that a/util.c is not taken for b/util.c. */
static char *find_moved(char *const *directories, const char *file)
{
    g_autofree char *plain = g_canonicalize_filename(file, "/");
    for (const char *end = plain; end; end = strchr(end + 1, '/')) {
        for (char *const *directory = directories; *directory; directory++) {
            char *path = file_in(*directory, end);
            if (path)
                return path;
        }
    }
    return NULL;
}

static char *find_path(const struct sources *sources, const char *file, const struct binary *binary)
{
    bool is_in_place = g_file_test(file, G_FILE_TEST_IS_REGULAR);
    char *moved =
        is_in_place && is_system_path(file) ? NULL : find_moved(sources->directories, file);
    if (moved || is_in_place)
        return moved ? moved : g_strdup(file);
    if (!binary || g_path_is_absolute(file))
        return NULL;
    g_autofree char *beside_binary = g_path_get_dirname(binary->path);
    return file_in(beside_binary, file);
}

static char *printable_line(const char *start, const char *end)
{
    g_autofree char *raw = g_strndup(start, end - start);
    g_auto(GStrv) pieces = g_strsplit(g_strchomp(raw), "\t", 0);
    GString *line = g_string_new(NULL);
    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *printable = text_printable(*piece);
        int padding = piece[1] ? TAB_WIDTH - (int)(text_width(printable) % TAB_WIDTH) : 0;
        g_string_append_printf(line, "%s%*s", printable, padding, "");
    }
    return g_string_free(line, FALSE);
}

/* As for a compiler, a line ends with LF, CR LF or CR. */
static void split_lines(const char *text, size_t size, GPtrArray *lines)
{
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    const char *at = text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (const char *limit = text + size; at < limit;) {
        const char *end = at;
        while (end < limit && *end != '\n' && *end != '\r')
            end++;
        g_ptr_array_add(lines, printable_line(at, end));
        at = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    }
}

/* Copying a binary renews its date, but it was built before it ran. */
static int64_t built_by_ns(const struct profile *profile, const struct binary *binary)
{
    struct stat status;
    int64_t ran = profile->started_ns ? profile->started_ns : INT64_MAX;
    return binary && stat(binary->path, &status) == 0 ? MIN(nanoseconds_of(status.st_mtim), ran)
                                                      : ran;
}

static void read_source(struct source *source, const char *path, int64_t built_ns)
{
    struct stat status = {0};
    g_autofree char *text = NULL;
    gsize size = 0;
    g_autoptr(GError) error = NULL;
    if (stat(path, &status) == 0 && status.st_size > (off_t)MAX_SOURCE_MIB * BYTES_PER_MIB) {
        source->warning = g_strdup_printf("%s is over %d MiB, and not shown", path, MAX_SOURCE_MIB);
    } else if (!g_file_get_contents(path, &text, &size, &error)) {
        source->warning = g_strdup(error->message);
    } else {
        source->path = g_strdup(path);
        split_lines(text, size, source->lines);
        if (nanoseconds_of(status.st_mtim) > built_ns && !is_system_path(path))
            source->warning =
                g_strdup_printf("%s is newer than the build, so its lines may have moved", path);
    }
}

const struct source *sources_find(struct sources *sources, const char *file,
                                  const struct binary *binary)
{
    struct source *source = g_hash_table_lookup(sources->by_file, file);
    if (source)
        return source;
    source = g_new0(struct source, 1);
    source->lines = g_ptr_array_new();
    g_hash_table_insert(sources->by_file, (char *)file, source);
    g_autofree char *path = find_path(sources, file, binary);
    if (path)
        read_source(source, path, built_by_ns(sources->profile, binary));
    else
        source->warning =
            g_strdup_printf("%s is missing; say where it is now with --source-dir", file);
    return source;
}
