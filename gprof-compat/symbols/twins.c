#include "symbols/twins.h"

#include "support/intern.h"
#include "symbols/functions.h"

/* Libraries have inner names for their functions, such as __libc_malloc. */
static bool is_reserved(const char *symbol)
{
    return symbol[0] == '_' && symbol[1] != 'Z' && symbol[1] != 'R' &&
           !(symbol[1] == 'D' && g_ascii_isdigit(symbol[2]));
}

/* C++ has two symbols for each constructor and destructor, which differ in the digit of C1 or D1.
 * Compilers make aliases such as f.localalias. */
static bool are_of_one_function(const char *a, const char *b)
{
    size_t length = strchrnul(a, '.') - a, same = 0;
    if (strchrnul(b, '.') != b + length)
        return false;
    for (size_t step = sizeof(uint64_t);
         same + step <= length && !memcmp(a + same, b + same, step);)
        same += step;
    while (same < length && a[same] == b[same])
        same++;
    if (same == length)
        return true;
    if (!g_str_has_prefix(a, "_Z") || !g_ascii_isdigit(a[same]) || !strchr("CDI", a[same - 1]) ||
        strncmp(a + same + 1, b + same + 1, length - same - 1) != 0)
        return false;
    return strchr("EIBN", a[same + 1]) || a[same - 1] == 'I';
}

static int compare_symbols(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

const char *twins_of(const struct start *best, const struct start *all, size_t count)
{
    g_autoptr(GPtrArray) symbols = NULL;
    for (const struct start *start = all; start < all + count; start++) {
        if (start->rank > LOCAL_FUNCTION || start->is_alias || is_reserved(start->symbol) ||
            are_of_one_function(start->symbol, best->symbol))
            continue;
        if (!symbols)
            symbols = g_ptr_array_new();
        g_ptr_array_add(symbols, (char *)start->symbol);
    }
    if (!symbols)
        return NULL;
    g_ptr_array_sort(symbols, compare_symbols);
    g_autoptr(GString) joined = g_string_new(symbols->pdata[0]);
    for (guint i = 1; i < symbols->len; i++) {
        if (!are_of_one_function(symbols->pdata[i - 1], symbols->pdata[i]))
            g_string_append_printf(joined, TWIN_SEPARATOR "%s", (char *)symbols->pdata[i]);
    }
    return intern(joined->str);
}
