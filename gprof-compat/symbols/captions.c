#include "symbols/captions.h"

#include "support/hash.h"
#include "support/text.h"
#include "symbols/hints.h"
#include "symbols/lambdas.h"
#include "symbols/names.h"

enum { NARROWEST_WITH_HINTS_CUT = 24 };

struct caption {
    struct hinted hinted;
    char *bare_name;      /* with its unit */
    GPtrArray *namesakes; /* the captions with this bare name; NULL once they are told apart */
    bool has_namesakes;
    char *stem; /* for a lambda, what stands in place of the name */
    char *lambda_place;
};

struct captions {
    struct catalog captions;
    GHashTable *bodies;    /* by body_key: the function that has a lambda's code */
    GHashTable *cut_names; /* the function that each was first given to */
};

/* Returns the group. */
static GPtrArray *add_to_group(GHashTable *groups, const char *key, struct caption *caption)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (!group)
        g_hash_table_insert(groups, g_strdup(key), group = g_ptr_array_new());
    g_ptr_array_add(group, caption);
    return group;
}

static char *with_unit(char *name, const struct function *function)
{
    if (!function->unit)
        return name;
    g_autofree char *alone = name;
    return g_strdup_printf("%s (%s)", alone, function->unit);
}

/* Types in different files can have one name. */
static char *body_key(const struct function *function)
{
    const char *type = lambda_type(function);
    return g_strjoin("\n", type ? type : "", function->module, function->unit, NULL);
}

/* An invoker has the code only if the lambda is no function of its own. */
static void note_body(struct captions *captions, const struct function *function,
                      enum lambda_role role)
{
    g_autofree char *key = body_key(function);
    if (role == LAMBDA_BODY || !g_hash_table_contains(captions->bodies, key))
        g_hash_table_insert(captions->bodies, g_strdup(key), (void *)function);
}

struct captions *captions_new(const GPtrArray *functions)
{
    struct captions *captions = g_new(struct captions, 1);
    catalog_init(&captions->captions);
    captions->bodies = g_hash_table_new(hash_text, g_str_equal);
    captions->cut_names = g_hash_table_new(hash_text, g_str_equal);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(hash_text, g_str_equal, g_free, NULL);
    ARRAY_EACH(const struct function, function, functions) {
        struct caption *caption =
            catalog_intern(&captions->captions, &function, sizeof(void *), sizeof *caption);
        if (caption->namesakes)
            continue;
        enum lambda_role role = lambda_role(function);
        bool is_lambda = role == LAMBDA_BODY || role == LAMBDA_INVOKER;
        if (is_lambda)
            note_body(captions, function, role);
        caption->bare_name = with_unit(function_bare_name(function), function);
        /* Lambdas go by their place, which two can share. */
        caption->namesakes = add_to_group(
            groups, is_lambda || is_nameless_call_operator(function) ? "" : caption->bare_name,
            caption);
    }
    return captions;
}

static char *place_as_text(struct frame place)
{
    if (!place.file)
        return NULL;
    g_autofree char *file = g_path_get_basename(place.file);
    return g_strdup_printf("%s:%u", file, place.line);
}

static void describe_lambda(const struct captions *captions, struct caption *caption)
{
    const struct function *function = caption->hinted.function;
    enum lambda_role role = lambda_role(function);
    if (is_nameless_call_operator(function)) {
        caption->stem = g_strdup("operator()");
        caption->lambda_place = place_as_text(function_declaration(function));
    }
    if (role == NO_LAMBDA)
        return;
    g_autofree char *key = g_hash_table_size(captions->bodies) ? body_key(function) : g_strdup("");
    const struct function *body =
        role == LAMBDA_BODY ? function : g_hash_table_lookup(captions->bodies, key);
    caption->lambda_place = place_as_text(lambda_place(body ? body : function));
    if (body && (body == function || (role == LAMBDA_INVOKER && lambda_role(body) == role))) {
        g_autofree char *scope = lambda_scope(function);
        caption->stem = scope ? g_strconcat("lambda in ", scope, NULL) : g_strdup("lambda");
    }
}

static char *with_lambda_place(char *name, const struct caption *caption, bool is_stem)
{
    if (!caption->lambda_place)
        return name;
    g_autofree char *alone = name;
    return g_strdup_printf("%s (%s%s)", alone, is_stem ? "" : "lambda at ", caption->lambda_place);
}

static char *shortest_form(const struct caption *caption)
{
    if (caption->stem)
        return with_lambda_place(g_strdup(caption->stem), caption, true);
    return with_lambda_place(g_strdup(caption->bare_name), caption, false);
}

static void tell_apart(const struct captions *captions, GPtrArray *namesakes)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(hash_text, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH(struct caption, caption, namesakes) {
        caption->namesakes = NULL;
        caption->has_namesakes = namesakes->len > 1;
        describe_lambda(captions, caption);
        g_autofree char *form = shortest_form(caption);
        add_to_group(groups, form, caption);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *twins; g_hash_table_iter_next(&each, NULL, &twins);)
        choose_hints(twins);
    g_ptr_array_unref(namesakes);
}

static const struct caption *caption_of(struct captions *captions, const struct function *function)
{
    struct caption *caption =
        catalog_intern(&captions->captions, &function, sizeof(void *), sizeof *caption);
    if (!caption->bare_name) {
        caption->bare_name = with_unit(function_bare_name(function), function);
        describe_lambda(captions, caption);
    }
    if (caption->namesakes)
        tell_apart(captions, caption->namesakes);
    return caption;
}

static char *finish(char *name, const GString *hints)
{
    g_autofree char *alone = name;
    g_autofree char *hinted = hints ? g_strdup_printf("%s [%s]", alone, hints->str) : NULL;
    return text_printable(hinted ? hinted : alone);
}

char *caption_short(struct captions *captions, const struct function *function, size_t width)
{
    const struct caption *caption = caption_of(captions, function);
    bool may_be_longer =
        !caption->stem && !caption->lambda_place && parameters_may_fit(function, width);
    if (may_be_longer && !caption->has_namesakes)
        return function_short_name(function, width);
    if (may_be_longer && !caption->hinted.has_full_twin && !function->twins) {
        g_autofree char *signature = function_signature(function);
        if (strlen(signature) <= width)
            return finish(with_unit(g_steal_pointer(&signature), function), NULL);
    }
    return finish(shortest_form(caption), caption->hinted.hints);
}

/* A cut keeps the end of a text, so long hints would push out the function's own name. */
static char *with_hints_cut(const struct caption *caption, size_t width)
{
    g_autofree char *name = finish(shortest_form(caption), NULL);
    const char *last_part = g_strrstr(name, "::");
    size_t for_name = text_width(last_part ? last_part : name) + strlen("... []");
    g_autofree char *hints = text_printable(caption->hinted.hints->str);
    g_autofree char *cut = text_fit_start(hints, width - MIN(for_name, width / 2));
    return g_strdup_printf("%s [%s]", name, cut);
}

char *caption_fitted(struct captions *captions, const struct function *function, size_t width)
{
    g_autofree char *whole = caption_short(captions, function, width);
    if (text_width(whole) <= width)
        return g_steal_pointer(&whole);
    const struct caption *caption = caption_of(captions, function);
    if (caption->hinted.hints && width >= NARROWEST_WITH_HINTS_CUT) {
        g_free(whole);
        whole = with_hints_cut(caption, width);
    }
    for (unsigned copy = 1;; copy++) {
        g_autofree char *numbered = copy > 1 ? g_strdup_printf("%s #%u", whole, copy) : NULL;
        g_autofree char *cut = text_fit(numbered ? numbered : whole, width);
        const struct function *owner = g_hash_table_lookup(captions->cut_names, cut);
        if (!owner)
            g_hash_table_insert(captions->cut_names, g_strdup(cut), (void *)function);
        if (!owner || owner == function || copy > g_hash_table_size(captions->cut_names))
            return g_steal_pointer(&cut);
    }
}

char *caption_full(struct captions *captions, const struct function *function)
{
    const struct caption *caption = caption_of(captions, function);
    return finish(with_lambda_place(function_name(function), caption, false),
                  caption->hinted.has_full_twin ? caption->hinted.hints : NULL);
}
