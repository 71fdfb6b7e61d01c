#include "support/colour.h"

#include <unistd.h>

const char *const COLOURING_NAMES[] = {"auto", "always", "never", NULL};

static bool is_coloured;

void colour_choose(enum colouring colouring)
{
    const char *refusal = g_getenv("NO_COLOR");
    bool suits =
        isatty(STDOUT_FILENO) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    is_coloured = colouring == COLOUR_ALWAYS || (colouring == COLOUR_AUTO && suits);
}

void append_coloured(GString *out, enum colour colour, const char *text)
{
    static const char *const CODES[] = {
        [BOLD] = "1", [FAINT] = "2", [RED] = "31", [YELLOW] = "33", [GREEN] = "32"};
    if (is_coloured && colour != PLAIN && *text)
        g_string_append_printf(out, "\033[%sm%s\033[0m", CODES[colour], text);
    else
        g_string_append(out, text);
}

enum colour colour_of_share(double part, double whole)
{
    enum { HOT_PERCENT = 20, WARM_PERCENT = 5 };
    double percent = whole > 0 ? 100 * part / whole : 0;
    return percent >= HOT_PERCENT ? RED : percent >= WARM_PERCENT ? YELLOW : PLAIN;
}
