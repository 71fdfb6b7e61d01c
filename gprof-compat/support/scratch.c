#include "support/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "support/messages.h"

static char *directory, *drop_box;

static const char *scratch_directory(void)
{
    if (directory)
        return directory;
    GError *error = NULL;
    g_autofree char *made = g_dir_make_tmp("gmon2-XXXXXX", &error);
    if (!made)
        fatal("%s; set TMPDIR to a directory you can write", error->message);
    directory = g_canonicalize_filename(made, NULL);
    atexit(scratch_remove);
    return directory;
}

char *scratch_path(const char *name)
{
    return g_build_filename(scratch_directory(), name, NULL);
}

const char *scratch_drop_box(void)
{
    if (drop_box)
        return drop_box;
    g_autofree char *secret = g_uuid_string_random();
    char *path = scratch_path(secret);
    if (mkdir(path, S_IRWXU) != 0)
        fatal("cannot make %s: %s; set TMPDIR to a directory you can write", path,
              g_strerror(errno));
    /* Others can pass through both directories, and list neither. */
    chmod(path, S_ISVTX | 0733);
    chmod(directory, 0711);
    return drop_box = path;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *files_in(const char *parent)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(parent, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

GPtrArray *scratch_dropped_files(void)
{
    return files_in(scratch_drop_box());
}

static void remove_directory(const char *path)
{
    if (!path)
        return;
    g_autoptr(GPtrArray) paths = files_in(path);
    for (guint i = 0; i < paths->len; i++)
        remove(paths->pdata[i]);
    remove(path);
}

void scratch_remove(void)
{
    remove_directory(drop_box);
    remove_directory(directory);
    scratch_keep();
}

void scratch_keep(void)
{
    g_clear_pointer(&drop_box, g_free);
    g_clear_pointer(&directory, g_free);
}
