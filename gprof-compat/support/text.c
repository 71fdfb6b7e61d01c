#include "support/text.h"

#include <glib.h>
#include <stdbool.h>

static const char ELLIPSIS[] = "...";

/* The length of the printable ASCII at the start, which is nearly always all. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

char *text_printable(const char *text)
{
    if (!text[plain_length(text)])
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character))
            g_string_append_printf(printable, "\\x%02x", character);
        else
            g_string_append_len(printable, at, g_utf8_next_char(at) - at);
    }
    return g_string_free(printable, FALSE);
}

char *text_escape_bytes(const char *text)
{
    GString *escaped = g_string_new(NULL);
    for (const char *end = NULL; !g_utf8_validate(text, -1, &end); text = end + 1)
        g_string_append_printf(g_string_append_len(escaped, text, end - text), "%%%02X",
                               (unsigned char)*end);
    return g_string_free(g_string_append(escaped, text), FALSE);
}

char *text_unescape_bytes(const char *text)
{
    GString *bytes = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        bool is_escape = *at == '%' && g_ascii_xdigit_value(at[1]) >= 8 && g_ascii_isxdigit(at[2]);
        int byte = is_escape ? g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]) : *at;
        g_string_append_c(bytes, (char)byte);
        at += is_escape ? 2 : 0;
    }
    g_autofree char *again = text_escape_bytes(bytes->str);
    if (!g_str_equal(again, text))
        g_string_assign(bytes, text);
    return g_string_free(bytes, FALSE);
}

static size_t character_width(const char *at)
{
    if ((unsigned char)*at < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + !!g_unichar_iswide(character);
}

size_t text_width(const char *text)
{
    size_t width = plain_length(text);
    for (text += width; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

char *text_fit(const char *text, size_t width)
{
    size_t needed = text_width(text);
    if (needed <= width)
        return g_strdup(text);
    for (; *text && needed + strlen(ELLIPSIS) > width; text = g_utf8_next_char(text))
        needed -= character_width(text);
    return g_strconcat(ELLIPSIS, text, NULL);
}

char *text_fit_start(const char *text, size_t width)
{
    if (width >= strlen(text) || text_width(text) <= width)
        return g_strdup(text);
    const char *end = text;
    for (size_t used = strlen(ELLIPSIS); (used += character_width(end)) <= width;)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s%s", (int)(end - text), text, ELLIPSIS);
}

bool text_take_number(const char **text, const char *words, int64_t *number)
{
    if (!g_str_has_prefix(*text, words) || !g_ascii_isdigit((*text)[strlen(words)]))
        return false;
    *number = g_ascii_strtoll(*text + strlen(words), (char **)text, 10);
    return true;
}

char *text_hex(const void *bytes, size_t size)
{
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(hex, FALSE);
}
