#include "reports/choice.h"

#include "support/messages.h"
#include "symbols/captions.h"
#include "symbols/lambdas.h"
#include "symbols/names.h"
#include "symbols/uncounted.h"

static void add_location(struct symbolizer *symbolizer, const struct location *location,
                         bool with_inlined, GHashTable *seen, GPtrArray *functions)
{
    const GArray *frames = with_inlined ? symbolize_frames(symbolizer, location) : NULL;
    for (guint i = 0; i < (frames ? frames->len : 1); i++) {
        const struct function *function = frames ? g_array_index(frames, struct frame, i).function
                                                 : symbolize_function(symbolizer, location);
        if (g_hash_table_add(seen, (void *)function))
            g_ptr_array_add(functions, (void *)function);
    }
}

GPtrArray *functions_of_profile(struct symbolizer *symbolizer, bool with_inlined)
{
    GPtrArray *functions = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    TALLY_EACH(stack, &symbolizer->profile->samples) {
        for (size_t i = 0; i < stack->depth; i++)
            add_location(symbolizer, stack->frames[i], with_inlined, seen, functions);
    }
    TALLY_EACH(call, &symbolizer->profile->calls) {
        add_location(symbolizer, symbolize_call_end(symbolizer, call, CALLEE), false, seen,
                     functions);
        add_location(symbolizer, symbolize_call_end(symbolizer, call, CALLER), with_inlined, seen,
                     functions);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, uncounted_functions(symbolizer));
    for (void *function; g_hash_table_iter_next(&each, &function, NULL);) {
        if (g_hash_table_add(seen, function))
            g_ptr_array_add(functions, function);
    }
    return functions;
}

struct query {
    const char *text;
    struct captions *captions;
    GRegex *pattern;
};

/* As people type it: "std::string::append". */
static char *plain_name(const struct function *function)
{
    static const char *const UNSPOKEN[] = {
        " <>", "<>", "__cxx11::", "__1::", "[abi:cxx11]", "(anonymous namespace)::"};
    g_autofree char *bare = function_bare_name(function);
    GString *name = g_string_new(bare);
    for (size_t i = 0; i < G_N_ELEMENTS(UNSPOKEN); i++)
        g_string_replace(name, UNSPOKEN[i], "", 0);
    g_string_replace(name, "std::basic_string::", "std::string::", 0);
    return g_string_free(name, FALSE);
}

static bool has_name(const struct query *query, const struct function *function)
{
    return function_is_named(function, query->text);
}

static bool has_caption(const struct query *query, const struct function *function)
{
    g_autofree char *shortest = caption_short(query->captions, function, 0);
    g_autofree char *longest = caption_short(query->captions, function, strlen(query->text));
    g_autofree char *full = caption_full(query->captions, function);
    return g_strv_contains((const char *[]){shortest, longest, full, NULL}, query->text);
}

/* A narrow terminal cuts a name's start, and the end of its hints. */
static bool has_cut_caption(const struct query *query, const struct function *function)
{
    static const char CUT[] = "...", CUT_HINTS[] = "...]";
    bool lacks_start = g_str_has_prefix(query->text, CUT);
    g_autofree char *kept = g_strdup(query->text + (lacks_start ? strlen(CUT) : 0));
    bool lacks_end = g_str_has_suffix(kept, CUT_HINTS);
    if (!lacks_start && !lacks_end)
        return false;
    g_autofree char *caption = caption_short(query->captions, function, 0);
    if (!lacks_end)
        return g_str_has_suffix(caption, kept);
    kept[strlen(kept) - strlen(CUT_HINTS)] = '\0';
    return lacks_start ? strstr(caption, kept) != NULL : g_str_has_prefix(caption, kept);
}

static bool ends_with_part(const char *whole, const char *separator, const char *part)
{
    g_autofree char *end = g_strconcat(separator, part, NULL);
    return g_str_equal(whole, part) || g_str_has_suffix(whole, end);
}

static bool has_name_end(const struct query *query, const struct function *function)
{
    g_autofree char *symbol = function_stable_symbol(function);
    g_autofree char *name = plain_name(&(struct function){.symbol = symbol});
    return ends_with_part(name, "::", query->text);
}

static bool has_place(const struct query *query, const struct function *function)
{
    if (!strchr(query->text, '.'))
        return false;
    struct frame place = function_origin(function);
    if (!place.file)
        return false;
    g_autofree char *with_line = g_strdup_printf("%s:%u", place.file, place.line);
    return ends_with_part(place.file, "/", query->text) ||
           ends_with_part(with_line, "/", query->text);
}

static bool name_has_pattern(const struct query *query, const struct function *function)
{
    g_autofree char *name = plain_name(function);
    g_autofree char *caption = caption_short(query->captions, function, 0);
    return g_regex_match(query->pattern, name, 0, NULL) ||
           g_regex_match(query->pattern, caption, 0, NULL);
}

static bool full_name_has_pattern(const struct query *query, const struct function *function)
{
    g_autofree char *name = function_name(function);
    return g_regex_match(query->pattern, name, 0, NULL);
}

typedef bool (*criterion)(const struct query *query, const struct function *function);

static bool choose_by(criterion fits, const struct query *query, const GPtrArray *functions,
                      GHashTable *chosen)
{
    ARRAY_EACH(struct function, function, functions) {
        if (fits(query, function))
            g_hash_table_add(chosen, function);
    }
    return g_hash_table_size(chosen) > 0;
}

static bool choose_by_pattern(struct query *query, const GPtrArray *functions, GHashTable *chosen)
{
    GError *error = NULL;
    /* As a shell pattern, "*alloc" means the same as "alloc". */
    g_autoptr(GRegex) pattern =
        g_regex_new(query->text + strspn(query->text, "*"), G_REGEX_RAW, 0, &error);
    if (!pattern)
        fatal("'%s' is neither a function of the profile nor a regular expression: %s", query->text,
              error->message);
    query->pattern = pattern;
    return choose_by(name_has_pattern, query, functions, chosen) ||
           choose_by(full_name_has_pattern, query, functions, chosen);
}

G_GNUC_NORETURN static void fail_with_suggestion(const struct query *query,
                                                 const GPtrArray *functions)
{
    enum { SUGGESTION_WIDTH = 60 };
    g_autofree char *closest = NULL;
    ARRAY_EACH(const struct function, function, functions) {
        g_autofree char *name = caption_short(query->captions, function, SUGGESTION_WIDTH);
        if (strcasestr(name, query->text) && (!closest || strlen(name) < strlen(closest))) {
            g_free(closest);
            closest = g_steal_pointer(&name);
        }
    }
    if (closest)
        fatal("the profile has no function '%s'; did you mean '%s'?", query->text, closest);
    fatal("the profile has no function '%s'; 'gmon2 report' lists them, and with --inline also "
          "the inlined ones",
          query->text);
}

GHashTable *choose_functions(const GPtrArray *functions, const char *text, enum choosing choosing)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (!*trimmed)
        fatal_usage("the name of a function is empty");
    struct query query = {trimmed, captions_new(functions), NULL};
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    static const criterion CRITERIA[] = {has_name, has_caption, has_cut_caption, has_name_end,
                                         has_place};
    for (size_t i = 0; i < G_N_ELEMENTS(CRITERIA); i++) {
        if (choose_by(CRITERIA[i], &query, functions, chosen))
            return chosen;
    }
    if (choosing == BY_NAME || !choose_by_pattern(&query, functions, chosen))
        fail_with_suggestion(&query, functions);
    return chosen;
}
