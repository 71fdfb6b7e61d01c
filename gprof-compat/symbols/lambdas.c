#include "symbols/lambdas.h"

#include "symbols/names.h"
#include "symbols/system_code.h"

/* What gcc and clang call a lambda's type. */
static bool starts_lambda(const char *at)
{
    return g_str_has_prefix(at, "{lambda") ||
           (g_str_has_prefix(at, "$_") && g_ascii_isdigit(at[2]));
}

static int nesting_change(char character)
{
    return !!strchr("<({", character) - !!strchr(">)}", character);
}

static const char *end_of_lambda(const char *at)
{
    if (*at == '$')
        return at + strlen("$_") + strspn(at + strlen("$_"), "0123456789");
    for (int depth = 0; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (!depth)
            return at + 1;
    }
    return at;
}

/* The least nested one, and of those the last: lambdas can be written in lambdas. */
static const char *find_lambda(const char *name, int *nesting)
{
    const char *found = NULL;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (starts_lambda(at) && (!found || depth <= *nesting)) {
            found = at;
            *nesting = depth;
        }
        depth = MAX(depth + nesting_change(*at), 0);
    }
    return found;
}

static const char *start_of_argument(const char *name, const char *at)
{
    for (int depth = 0; at > name; at--) {
        depth -= nesting_change(at[-1]);
        if (depth < 0 || (!depth && at[-1] == ','))
            break;
    }
    return at + strspn(at, " ");
}

static bool may_name_lambda(const char *symbol)
{
    return g_str_has_prefix(symbol, "_Z") && (strstr(symbol, "Ul") || strstr(symbol, "$_"));
}

static bool is_invoker(const struct function *function)
{
    static const char *const INVOKERS[] = {
        "std::_Function_handler<>::_M_invoke",
        "std::thread::_State_impl<>::_M_run",
        "std::__1::__function::__func<>::operator()",
        "std::__1::__thread_proxy",
    };
    g_autofree char *name = function_bare_name(function);
    for (size_t i = 0; i < G_N_ELEMENTS(INVOKERS); i++) {
        if (g_str_has_prefix(name, INVOKERS[i]))
            return true;
    }
    return false;
}

enum lambda_role lambda_role(const struct function *function)
{
    if (!may_name_lambda(function->symbol))
        return NO_LAMBDA;
    g_autofree char *name = function_signature(function);
    int nesting = 0;
    const char *lambda = find_lambda(name, &nesting);
    if (!lambda)
        return NO_LAMBDA;
    if (!nesting && g_str_has_prefix(end_of_lambda(lambda), "::operator()"))
        return LAMBDA_BODY;
    return is_invoker(function) ? LAMBDA_INVOKER : LAMBDA_USER;
}

char *lambda_type(const struct function *function)
{
    g_autofree char *name = function_signature(function);
    int nesting = 0;
    const char *lambda = find_lambda(name, &nesting);
    if (!lambda)
        return NULL;
    const char *start = nesting ? start_of_argument(name, lambda) : name;
    return g_strndup(start, end_of_lambda(lambda) - start);
}

char *lambda_scope(const struct function *function)
{
    static const char ANONYMOUS[] = "(anonymous namespace)::";
    g_autofree char *type = lambda_type(function);
    g_autoptr(GString) scope = g_string_new(type);
    g_string_replace(scope, ANONYMOUS, "", 0);
    g_string_replace(scope, "operator()", "operator\1", 0);
    g_autoptr(GString) plain = g_string_new(NULL);
    int depth = 0;
    for (const char *at = scope->str; *at && (depth || !starts_lambda(at)); at++) {
        if (!depth && *at == '(')
            break;
        if (!depth && !nesting_change(*at))
            g_string_append_c(plain, *at);
        depth = MAX(depth + nesting_change(*at), 0);
    }
    if (g_str_has_suffix(plain->str, "::"))
        g_string_truncate(plain, plain->len - strlen("::"));
    g_string_replace(plain, "\1", "()", 0);
    return plain->len ? g_strdup(plain->str) : NULL;
}

bool is_nameless_call_operator(const struct function *function)
{
    return g_str_has_prefix(function->symbol, "operator()");
}

static bool is_inlined_lambda(const struct frame *frame)
{
    return frame->file && !is_system_path(frame->file) &&
           (is_nameless_call_operator(frame->function) ||
            lambda_role(frame->function) == LAMBDA_BODY);
}

static struct frame outermost_lambda(const GArray *frames)
{
    for (guint i = frames->len - 1; i-- > 0;) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        if (!is_inlined_lambda(frame))
            continue;
        struct frame declared = function_declaration(frame->function);
        return declared.file ? declared : *frame;
    }
    return (struct frame){0};
}

struct frame lambda_place(const struct function *function)
{
    enum lambda_role role = lambda_role(function);
    struct frame declared = function_declaration(function), place = {0};
    /* A profile stores an invoker's origin as its declaration. */
    if (role == LAMBDA_BODY ||
        (role == LAMBDA_INVOKER && declared.file && !is_system_path(declared.file)))
        return declared;
    for (uint64_t at = function->start; at && !place.file; at = function_next_probe(function, at)) {
        g_autoptr(GArray) frames = frames_at(function, at);
        place = outermost_lambda(frames);
    }
    return place;
}

struct frame function_origin(const struct function *function)
{
    struct frame place =
        lambda_role(function) == LAMBDA_INVOKER ? lambda_place(function) : (struct frame){0};
    return place.file ? place : function_declaration(function);
}
