#include "support/scratch.h"

#include <stdlib.h>
#include <unistd.h>

#include "support/messages.h"

static char *directory;

const char *scratch_directory(void)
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

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *scratch_files(void)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(scratch_directory(), 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, scratch_path(name));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

void scratch_remove(void)
{
    if (!directory)
        return;
    g_autoptr(GPtrArray) paths = scratch_files();
    for (guint i = 0; i < paths->len; i++)
        unlink(paths->pdata[i]);
    rmdir(directory);
    scratch_keep();
}

void scratch_keep(void)
{
    g_clear_pointer(&directory, g_free);
}
