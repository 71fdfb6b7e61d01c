#include "support/messages.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/text.h"

enum { QUIET_START_US = 500000, REDRAW_US = 100000 };

static bool progress_shown;

void progress(const char *task, size_t done, size_t total)
{
    static gint64 next_draw;
    gint64 now = g_get_monotonic_time();
    if (!next_draw)
        next_draw = isatty(STDERR_FILENO) ? now + QUIET_START_US : G_MAXINT64;
    if (now < next_draw)
        return;
    next_draw = now + REDRAW_US;
    progress_shown = true;
    fprintf(stderr, "\rgmon2: %s: %zu of %zu\033[K", task, done + 1, total);
}

void progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

G_GNUC_PRINTF(1, 0) static void say(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *line = text_printable(message);
    progress_clear();
    fprintf(stderr, "gmon2: %s\n", line);
}

#define SAY(format)                                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    say(format, arguments);                                                                        \
    va_end(arguments)

void note(const char *format, ...)
{
    SAY(format);
}

void note_once(const char *format, ...)
{
    static GHashTable *said;
    if (!said)
        said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_hash_table_add(said, message))
        note("%s", message);
}

void fatal(const char *format, ...)
{
    SAY(format);
    exit(STATUS_FAILED);
}

void fatal_usage(const char *format, ...)
{
    SAY(format);
    fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
    exit(STATUS_USAGE);
}

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}
