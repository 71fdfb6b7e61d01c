#include "support/output.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/magic.h"
#include "support/messages.h"

static bool is_stdout(const char *path)
{
    return g_str_equal(path, "-");
}

/* Renaming over a device, a pipe or a link would destroy it. */
static bool is_written_in_place(const char *path)
{
    struct stat status;
    return is_stdout(path) || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static bool replace(const char *path, const GString *contents, GError **error)
{
    struct stat old;
    int mode = stat(path, &old) == 0 ? (int)(old.st_mode & 0666) : 0666;
    return g_file_set_contents_full(
        path, contents->str, contents->len,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, error);
}

bool output_write(const char *path, const GString *contents, GError **error)
{
    progress_clear();
    if (!is_written_in_place(path))
        return replace(path, contents, error);
    FILE *stream = is_stdout(path) ? stdout : fopen(path, "w");
    bool written = stream && fwrite(contents->str, 1, contents->len, stream) == contents->len;
    if (stream && (is_stdout(path) ? fflush(stream) : fclose(stream)) != 0)
        written = false;
    return written || fail(error, "cannot write %s: %s", is_stdout(path) ? "the output" : path,
                           g_strerror(errno));
}

void output_deliver(const char *path, GString *contents)
{
    GError *error = NULL;
    if (!output_write(path, contents, &error))
        fatal("%s", error->message);
    g_string_free(contents, TRUE);
}

void output_check_spares(const char *path, const char *input)
{
    struct stat target, source;
    if (!is_stdout(path) && stat(path, &target) == 0 && S_ISREG(target.st_mode) &&
        stat(input, &source) == 0 && target.st_dev == source.st_dev &&
        target.st_ino == source.st_ino)
        fatal_usage("the output would replace %s; give -o another name", input);
}

void output_check(const char *path, bool binary)
{
    if (!*path)
        fatal_usage("-o needs the name of a file");
    if (!is_stdout(path) && file_starts_with(path, ELFMAG))
        fatal_usage("the output would replace the program %s; give -o another name", path);
    if (is_stdout(path) && binary && isatty(STDOUT_FILENO))
        fatal_usage("the result is a binary file; name it with -o, or redirect it");
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        fatal("cannot write %s: %s", path, g_strerror(EISDIR));
    g_autofree char *directory = g_path_get_dirname(path);
    if (!is_written_in_place(path) && access(directory, W_OK | X_OK) != 0)
        fatal("cannot write %s: %s", path, g_strerror(errno));
}
