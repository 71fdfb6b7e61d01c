#include "symbols/names.h"

#include "support/iberty.h"
#include "support/text.h"

enum { TWINS_IN_SHORT_NAME = 3 };

static GString *demangled(const char *symbol, int options)
{
    /* libiberty tries C++ and Rust by itself, but not D. */
    char *name = g_str_has_prefix(symbol, "_D") ? dlang_demangle(symbol, options)
                                                : bfd_demangle(NULL, symbol, options);
    GString *result = g_string_new(name ? name : symbol);
    free(name);
    return result;
}

bool is_rust_symbol(const char *symbol)
{
    enum { HASH_DIGITS = 16 };
    const char *hash = g_str_has_prefix(symbol, "_ZN") ? g_strrstr(symbol, "17h") : NULL;
    if (!hash)
        return g_str_has_prefix(symbol, "_R");
    hash += strlen("17h");
    return strspn(hash, "0123456789abcdef") == HASH_DIGITS && hash[HASH_DIGITS] == 'E';
}

static char *with_unit(GString *name, const struct function *function)
{
    if (function->unit)
        g_string_append_printf(name, " (%s)", function->unit);
    return g_string_free(name, FALSE);
}

static GString *full_name(const char *symbol)
{
    return demangled(symbol, DMGL_ANSI | DMGL_PARAMS);
}

static GString *spelt(const struct function *function, const char *symbol,
                      GString *(*spell)(const char *symbol))
{
    /* It puts brackets round a symbol that is not Ada's. */
    char *ada = function->is_ada ? ada_demangle(symbol, 0) : NULL;
    GString *name = ada && *ada != '<' ? g_string_new(ada) : spell(symbol);
    free(ada);
    return name;
}

/* Any of a folded function's names may be the one that ran. */
static GString *with_twins(const struct function *function, GString *(*spell)(const char *symbol),
                           size_t most)
{
    GString *name = spelt(function, function->symbol, spell);
    g_auto(GStrv) twins = function->twins ? g_strsplit(function->twins, TWIN_SEPARATOR, 0) : NULL;
    size_t count = twins ? g_strv_length(twins) : 0;
    for (size_t i = 0; i < MIN(count, most); i++) {
        g_autoptr(GString) twin = spelt(function, twins[i], spell);
        g_string_append_printf(name, TWIN_SEPARATOR "%s", twin->str);
    }
    if (count > most)
        g_string_append_printf(name, TWIN_SEPARATOR "%zu more", count - most);
    return name;
}

char *function_name(const struct function *function)
{
    return with_unit(with_twins(function, full_name, SIZE_MAX), function);
}

/* At a bracket, the length of what is an operator's name there, as in "operator<<"; else 0. */
static size_t operator_length(const char *name, size_t at)
{
    static const char *const SPELLINGS[] = {"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "<", ">"};
    static const char KEYWORD[] = "operator";
    if (at > 0 && name[at - 1] == '-')
        return 1;
    if (at < strlen(KEYWORD) || strncmp(name + at - strlen(KEYWORD), KEYWORD, strlen(KEYWORD)) != 0)
        return 0;
    size_t i = 0;
    while (!g_str_has_prefix(name + at, SPELLINGS[i]))
        i++;
    return strlen(SPELLINGS[i]);
}

/* Rust's "<T as Trait>::f" starts with a bracket that opens no argument list, and stays. */
static void drop_template_arguments(GString *name)
{
    g_autofree char *whole = g_strdup(name->str);
    g_string_truncate(name, 0);
    size_t depth = 0, kept_from = 0;
    for (size_t at = strcspn(whole, "<>"); whole[at]; at += strcspn(whole + at, "<>")) {
        size_t length = operator_length(whole, at);
        if (!length && whole[at] == '<' && at > 0 && depth++ == 0)
            g_string_append_len(name, whole + kept_from, at + 1 - kept_from);
        if (!length && whole[at] == '>' && depth > 0 && --depth == 0)
            kept_from = at;
        at += MAX(length, 1);
    }
    if (depth == 0)
        g_string_append(name, whole + kept_from);
}

/* Empties the argument lists along a qualified name. Returns whether there were any. */
static bool prune_templates(struct demangle_component *name)
{
    bool pruned = false;
    for (;; name = name->u.s_binary.left) {
        if (name->type == DEMANGLE_COMPONENT_TEMPLATE) {
            struct demangle_component *arguments = name->u.s_binary.right;
            if (arguments && arguments->type == DEMANGLE_COMPONENT_TEMPLATE_ARGLIST)
                arguments->u.s_binary.left = arguments->u.s_binary.right = NULL;
            pruned = true;
        } else if (name->type != DEMANGLE_COMPONENT_QUAL_NAME) {
            return pruned;
        }
    }
}

static void append_piece(const char *piece, size_t length, void *name)
{
    g_string_append_len(name, piece, length);
}

/* Spelling out template arguments only to drop them would be most of a C++ report's time. */
static GString *demangled_without_most_arguments(const char *symbol)
{
    void *memory = NULL;
    struct demangle_component *tree = cplus_demangle_v3_components(symbol, DMGL_ANSI, &memory);
    g_autoptr(GString) name = g_string_new(NULL);
    bool printed = tree && prune_templates(tree) &&
                   cplus_demangle_print_callback(DMGL_ANSI, tree, append_piece, name);
    free(memory);
    return printed ? g_steal_pointer(&name) : demangled(symbol, DMGL_ANSI);
}

/* With no parameters, the demangler also leaves out the return type and a suffix like ".cold". */
static GString *bare_name(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z")) {
        GString *plain = demangled(symbol, DMGL_ANSI);
        /* gcc gives an inlined local template no symbol, but a name with its arguments. */
        if (g_str_has_suffix(symbol, ">"))
            drop_template_arguments(plain);
        return plain;
    }
    GString *name = demangled_without_most_arguments(symbol);
    drop_template_arguments(name);
    const char *suffix = strpbrk(symbol, ".@");
    if (suffix && !strchr(symbol, '$') && !g_str_has_suffix(name->str, suffix))
        g_string_append(name, suffix);
    return name;
}

char *function_bare_name(const struct function *function)
{
    return g_string_free(with_twins(function, bare_name, TWINS_IN_SHORT_NAME), FALSE);
}

char *function_signature(const struct function *function)
{
    return g_string_free(demangled(function->symbol, DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP),
                         FALSE);
}

char *function_qualified_name(const struct function *function)
{
    return g_string_free(demangled(function->symbol, DMGL_ANSI), FALSE);
}

/* A name is seldom shorter than its symbol, so a long symbol is not worth trying. */
bool parameters_may_fit(const struct function *function, size_t width)
{
    return strlen(function->symbol) <= width + width / 2;
}

static GString *name_with_parameters(const char *symbol, size_t width)
{
    g_autoptr(GString) name = demangled(symbol, DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
    if (name->len > width && g_str_has_prefix(symbol, "_Z"))
        drop_template_arguments(name);
    return name->len <= width ? g_steal_pointer(&name) : NULL;
}

char *function_short_name(const struct function *function, size_t width)
{
    bool is_plain = !function->twins && !function->is_ada;
    GString *name = is_plain && parameters_may_fit(function, width)
                        ? name_with_parameters(function->symbol, width)
                        : NULL;
    g_autofree char *text =
        with_unit(name ? name : with_twins(function, bare_name, TWINS_IN_SHORT_NAME), function);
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

static bool has_twin_named(const struct function *function, const char *name)
{
    g_auto(GStrv) twins = g_strsplit(function->twins, TWIN_SEPARATOR, 0);
    for (char **twin = twins; *twin; twin++) {
        if (symbol_is_named(*twin, name))
            return true;
    }
    return false;
}

bool function_is_named(const struct function *function, const char *name)
{
    g_autofree char *full = function_name(function);
    g_autofree char *shortened = function_short_name(function, strlen(name));
    g_autofree char *stable = function_stable_symbol(function);
    return g_str_equal(name, full) || g_str_equal(name, shortened) ||
           symbol_is_named(function->symbol, name) || symbol_is_named(stable, name) ||
           (function->twins && has_twin_named(function, name));
}

char *function_stable_symbol(const struct function *function)
{
    /* These clones are called in place of the original. A ".part" is called by it, so it stays
     * apart: as one function they would count those calls twice. */
    static GRegex *replacements, *numbers;
    if (!strchr(function->symbol, '.') || function->is_anonymous)
        return g_strdup(function->symbol);
    if (!replacements) {
        replacements = g_regex_new("(?<=.)\\.(isra|constprop|lto_priv|llvm|__uniq|localalias|cold|"
                                   "specialized|argprom|argelim)"
                                   "(\\.\\d+)?(?=\\.|$)",
                                   G_REGEX_RAW, 0, NULL);
        numbers = g_regex_new("(?<=\\.part)\\.\\d+", G_REGEX_RAW, 0, NULL);
    }
    g_autofree char *original =
        g_regex_replace_literal(replacements, function->symbol, -1, 0, "", 0, NULL);
    return g_regex_replace_literal(numbers, original, -1, 0, "", 0, NULL);
}

char *function_unnumbered_name(const struct function *function)
{
    /* Lambdas and unnamed types of gcc and of clang, and suffixes such as "._omp_fn.3". */
    static GRegex *numbers;
    if (!numbers)
        numbers = g_regex_new("#\\d+(?=})|(?<=\\$_)\\d+|\\.\\d+(?=$|[.\\]])",
                              G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *symbol = function_stable_symbol(function);
    g_autoptr(GString) name = demangled(symbol, DMGL_ANSI | DMGL_PARAMS);
    if (function->is_anonymous || !strpbrk(name->str, "#$."))
        return g_strdup(name->str);
    return g_regex_replace_literal(numbers, name->str, -1, 0, "", 0, NULL);
}
