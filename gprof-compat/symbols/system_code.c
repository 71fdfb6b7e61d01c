#include "symbols/system_code.h"

#include "symbols/lambdas.h"
#include "symbols/names.h"

bool is_system_path(const char *path)
{
    static const char *const PREFIXES[] = {"/usr/include/", "/usr/lib", "/lib/",
                                           "/lib64/",       "/rustc/",  "/rust/deps/"};
    /* clang names its headers from /usr/bin/../lib. */
    g_autofree char *plain = g_canonicalize_filename(path, "/nowhere");
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++) {
        if (g_str_has_prefix(plain, PREFIXES[i]))
            return true;
    }
    return strstr(plain, "/include/c++/");
}

bool is_support_function(const struct function *function)
{
    /* How names in std, __gnu_cxx, core and alloc are mangled. */
    static GRegex *standard;
    if (!standard)
        standard =
            g_regex_new("^_ZZ?(N[KRO]*)?(S[tabsiod]|9__gnu_cxx)|^_ZN(4core|5alloc|3std).*17h",
                        G_REGEX_RAW, 0, NULL);
    const char *symbol = function->symbol;
    if (*symbol == '[' || g_str_has_suffix(symbol, "@plt") || g_str_has_prefix(symbol, ".plt"))
        return true;
    /* Inlined code may have a plain name for a symbol, and Rust's traits hide their crate. */
    bool goes_by_file =
        is_rust_symbol(symbol) || (!function->binary && !g_str_has_prefix(symbol, "_Z"));
    const char *file = goes_by_file ? function_declaration(function).file : NULL;
    if (file && is_system_path(file))
        return true;
    return *symbol == '_' && g_regex_match(standard, symbol, 0, NULL) &&
           lambda_role(function) != LAMBDA_INVOKER;
}
