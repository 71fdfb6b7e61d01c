#include "support/magic.h"

#include <glib.h>

bool is_stream(const char *path)
{
    return g_str_equal(path, "-") ||
           (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !g_file_test(path, G_FILE_TEST_IS_DIR));
}

bool file_starts_with(const char *path, const char *magic)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && g_mapped_file_get_length(file) >= strlen(magic) &&
           memcmp(g_mapped_file_get_contents(file), magic, strlen(magic)) == 0;
}
