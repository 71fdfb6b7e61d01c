#include "symbols/names.h"

#include "support/iberty.h"
#include "support/text.h"

static GString *demangled(const char *symbol, int options)
{
    char *name = bfd_demangle(NULL, symbol, options);
    GString *result = g_string_new(name ? name : symbol);
    free(name);
    return result;
}

static char *with_unit(GString *name, const struct function *function)
{
    if (function->unit)
        g_string_append_printf(name, " (%s)", function->unit);
    return g_string_free(name, FALSE);
}

char *function_name(const struct function *function)
{
    return with_unit(demangled(function->symbol, DMGL_ANSI | DMGL_PARAMS), function);
}

/* The length of "operator<<" and its like, whose brackets do not nest; else 0. */
static size_t operator_length(const char *text)
{
    static const char *const SPELLINGS[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                            "<=",  ">=",  "->",  "<",   ">"};
    static const char KEYWORD[] = "operator";
    if (*text != KEYWORD[0] || !g_str_has_prefix(text, KEYWORD))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++) {
        if (g_str_has_prefix(text + strlen(KEYWORD), SPELLINGS[i]))
            return strlen(KEYWORD) + strlen(SPELLINGS[i]);
    }
    return 0;
}

/* Rust's "<T as Trait>::f" starts with brackets that are no argument list, and stays. */
static void drop_template_arguments(GString *name)
{
    size_t kept = 0, depth = 0;
    for (size_t at = 0; at < name->len;) {
        size_t length = operator_length(name->str + at);
        char bracket = length || at == 0 ? '\0' : name->str[at];
        length = MAX(length, 1);
        if (bracket == '>' && depth > 0)
            depth--;
        if (depth == 0) {
            memmove(name->str + kept, name->str + at, length);
            kept += length;
        }
        if (bracket == '<')
            depth++;
        at += length;
    }
    g_string_truncate(name, kept);
}

/* With no parameters, the demangler also leaves out the return type and a suffix like ".cold". */
static GString *bare_name(const char *symbol)
{
    GString *name = demangled(symbol, DMGL_ANSI);
    const char *suffix = strchr(symbol, '.');
    if (suffix && g_str_has_prefix(symbol, "_Z") && !strchr(symbol, '$') &&
        !g_str_has_suffix(name->str, suffix))
        g_string_append(name, suffix);
    drop_template_arguments(name);
    return name;
}

char *function_short_name(const struct function *function, size_t width)
{
    /* Most of a template-heavy program's names end here, after one cheap demangling. */
    GString *name = bare_name(function->symbol);
    if (name->len < width) {
        GString *longer = demangled(function->symbol, DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
        if (longer->len > width)
            drop_template_arguments(longer);
        if (longer->len <= width)
            g_string_assign(name, longer->str);
        g_string_free(longer, TRUE);
    }
    g_autofree char *text = with_unit(name, function);
    return text_printable(text);
}

static bool symbol_is_named(const char *symbol, const char *name)
{
    g_autoptr(GString) full = demangled(symbol, DMGL_ANSI | DMGL_PARAMS);
    g_autoptr(GString) qualified = demangled(symbol, DMGL_ANSI);
    g_autoptr(GString) bare = bare_name(symbol);
    if (g_str_equal(name, symbol) || g_str_equal(name, full->str) ||
        g_str_equal(name, qualified->str) || g_str_equal(name, bare->str))
        return true;
    g_string_replace(bare, "<>", "", 0);
    return g_str_equal(name, bare->str);
}

bool function_is_named(const struct function *function, const char *name)
{
    g_autofree char *full = function_name(function);
    g_autofree char *shortened = function_short_name(function, strlen(name));
    g_autofree char *stable = function_stable_symbol(function);
    return g_str_equal(name, full) || g_str_equal(name, shortened) ||
           symbol_is_named(function->symbol, name) || symbol_is_named(stable, name);
}

char *function_stable_symbol(const struct function *function)
{
    /* These clones are called in place of the original. A ".part" is called by it, so it stays
     * apart: as one function they would count those calls twice. */
    static GRegex *replacements, *numbers;
    if (!strchr(function->symbol, '.') || function->is_anonymous)
        return g_strdup(function->symbol);
    if (!replacements) {
        replacements = g_regex_new(
            "(?<=.)\\.(isra|constprop|lto_priv|llvm|__uniq|localalias|cold)(\\.\\d+)?(?=\\.|$)",
            G_REGEX_RAW, 0, NULL);
        numbers = g_regex_new("(?<=\\.part)\\.\\d+", G_REGEX_RAW, 0, NULL);
    }
    g_autofree char *original =
        g_regex_replace_literal(replacements, function->symbol, -1, 0, "", 0, NULL);
    return g_regex_replace_literal(numbers, original, -1, 0, "", 0, NULL);
}
