#include "symbols/lambdas.h"

#include "support/hash.h"
#include "symbols/names.h"
#include "symbols/system_code.h"

/* What gcc and clang call a lambda's type. */
static bool starts_lambda(const char *at)
{
    return *at == '{' ? g_str_has_prefix(at, "{lambda")
                      : *at == '$' && at[1] == '_' && g_ascii_isdigit(at[2]);
}

static int nesting_change(char c)
{
    return (c == '<' || c == '(' || c == '{') - (c == '>' || c == ')' || c == '}');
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
    for (const char *at = name; (at = strpbrk(at, "<>(){}$")); at++) {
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

static bool has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static bool is_in_std(const char *symbol)
{
    return has_any_prefix(symbol, (const char *[]){"_ZSt", "_ZNSt", "_ZNKSt", NULL});
}

/* Those of std::function and std::thread, in libstdc++ and in libc++. */
static bool is_std_invoker(const char *symbol)
{
    static const char *const INVOKERS[][2] = {
        {"_ZNSt17_Function_handlerI", "E9_M_invokeE"},
        {"_ZNSt6thread11_State_implI", "E6_M_runE"},
        {"_ZNSt3__110__function6__funcI", "EclE"},
        {"_ZNSt3__114__thread_proxy", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(INVOKERS); i++) {
        if (g_str_has_prefix(symbol, INVOKERS[i][0]) && strstr(symbol, INVOKERS[i][1]))
            return true;
    }
    return false;
}

struct description {
    enum lambda_role role;
    char *type;
};

static struct description describe(const struct function *function)
{
    /* In the standard library, parameters only repeat a template's arguments, at great length. */
    g_autofree char *name = is_in_std(function->symbol) ? function_qualified_name(function)
                                                        : function_signature(function);
    int nesting = 0;
    const char *lambda = find_lambda(name, &nesting);
    if (!lambda)
        return (struct description){NO_LAMBDA, NULL};
    const char *start = nesting ? start_of_argument(name, lambda) : name,
               *end = end_of_lambda(lambda);
    enum lambda_role role = is_std_invoker(function->symbol) ? LAMBDA_INVOKER : LAMBDA_USER;
    if (!nesting && g_str_has_prefix(end, "::operator()"))
        role = LAMBDA_BODY;
    /* What a pointer to the lambda points at. */
    if (!nesting && has_any_prefix(end, (const char *[]){"::_FUN", "::__invoke", NULL}))
        role = LAMBDA_INVOKER;
    return (struct description){role, g_strndup(start, end - start)};
}

/* Spelling out such a name is slow, so it is done once. */
static struct description description_of(const struct function *function)
{
    static GHashTable *by_symbol;
    if (!may_name_lambda(function->symbol))
        return (struct description){NO_LAMBDA, NULL};
    if (!by_symbol)
        by_symbol = g_hash_table_new(hash_text, g_str_equal);
    const struct description *known = g_hash_table_lookup(by_symbol, function->symbol);
    if (known)
        return *known;
    struct description description = describe(function);
    g_hash_table_insert(by_symbol, g_strdup(function->symbol),
                        g_memdup2(&description, sizeof description));
    return description;
}

enum lambda_role lambda_role(const struct function *function)
{
    const char *symbol = function->symbol;
    if (is_in_std(symbol) && !is_std_invoker(symbol))
        return may_name_lambda(symbol) ? LAMBDA_USER : NO_LAMBDA;
    return description_of(function).role;
}

const char *lambda_type(const struct function *function)
{
    return description_of(function).type;
}

char *lambda_scope(const struct function *function)
{
    static const char ANONYMOUS[] = "(anonymous namespace)::";
    g_autoptr(GString) scope = g_string_new(lambda_type(function));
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

/* Unoptimised code has hundreds that only pass a lambda on, and are not worth reading DWARF for. */
static bool is_small_std_function(const struct function *function)
{
    enum { SMALL = 256 };
    const struct function *there =
        function->binary ? binary_function_at(function->binary, function->start + SMALL) : NULL;
    return is_in_std(function->symbol) && !(there && there->start == function->start);
}

struct frame lambda_place(const struct function *function)
{
    if (function->lambda.file)
        return (struct frame){function, function->lambda.file, function->lambda.line};
    enum lambda_role role = lambda_role(function);
    if (role == LAMBDA_USER && is_small_std_function(function))
        return (struct frame){0};
    struct frame place = {0};
    struct frame declared = role == LAMBDA_USER ? place : function_declaration(function);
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
