#include "symbols/captions.h"

#include <inttypes.h>

#include "support/text.h"
#include "symbols/lambdas.h"
#include "symbols/names.h"

struct caption {
    const struct function *function;
    GPtrArray *namesakes; /* the captions with this bare name; NULL once they are told apart */
    char *stem;           /* for a lambda, what stands in place of the name */
    char *lambda_place;
    char *signature;    /* only if it has namesakes */
    bool has_full_twin; /* even its full name is another's */
    GString *hints;
    char **words; /* of its signature, while hints are chosen */
};

struct captions {
    struct catalog captions;
    GHashTable *bodies;    /* by body_key: the function that has a lambda's code */
    GHashTable *cut_names; /* the function that each was first given to */
};

static void add_to_group(GHashTable *groups, char *key, struct caption *caption)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (group)
        g_free(key);
    else
        g_hash_table_insert(groups, key, group = g_ptr_array_new());
    g_ptr_array_add(group, caption);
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
    g_autofree char *type = lambda_type(function);
    return g_strjoin("\n", type, function->module, function->unit, NULL);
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
    captions->bodies = g_hash_table_new(g_str_hash, g_str_equal);
    captions->cut_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH(const struct function, function, functions) {
        struct caption *caption =
            catalog_intern(&captions->captions, &function, sizeof(void *), sizeof *caption);
        if (caption->namesakes)
            continue;
        enum lambda_role role = lambda_role(function);
        bool is_lambda = role == LAMBDA_BODY || role == LAMBDA_INVOKER;
        if (is_lambda)
            note_body(captions, function, role);
        /* Lambdas go by their place, which two can share. */
        g_autofree char *name = is_lambda || is_nameless_call_operator(function)
                                    ? g_strdup("")
                                    : with_unit(function_bare_name(function), function);
        add_to_group(groups, g_strdup(name), caption);
        caption->namesakes = g_hash_table_lookup(groups, name);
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
    const struct function *function = caption->function;
    enum lambda_role role = lambda_role(function);
    if (is_nameless_call_operator(function)) {
        caption->stem = g_strdup("operator()");
        caption->lambda_place = place_as_text(function_declaration(function));
    }
    if (role == NO_LAMBDA)
        return;
    g_autofree char *key = body_key(function);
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
    return with_lambda_place(with_unit(function_bare_name(caption->function), caption->function),
                             caption, false);
}

/* What may tell namesakes apart, from the most helpful to the last resort. */

static char *module_hint(const struct caption *caption)
{
    return g_strdup(caption->function->module);
}

static char *file_hint(const struct caption *caption)
{
    const char *file = function_declaration(caption->function).file;
    return file ? g_path_get_basename(file) : g_strdup("");
}

static char *folder_hint(const struct caption *caption)
{
    const char *file = function_declaration(caption->function).file;
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    g_autofree char *name = folder ? g_path_get_basename(folder) : NULL;
    return name ? g_strconcat(name, "/", NULL) : g_strdup("");
}

static char *suffix_hint(const struct caption *caption)
{
    const char *symbol = caption->function->symbol, *suffix = strchr(symbol, '.');
    return g_strdup(suffix ? suffix : strstr(symbol, "D0Ev") ? "deleting" : "");
}

static char *address_hint(const struct caption *caption)
{
    const struct function *function = caption->function;
    return function->start ? g_strdup_printf("0x%" PRIx64, function->start) : g_strdup("");
}

static char *number_hint(const struct caption *caption)
{
    return g_strdup_printf("#%u", catalog_index(caption) + 1);
}

static char *(*const HINT_MAKERS[])(const struct caption *caption) = {
    module_hint, file_hint, folder_hint, suffix_hint, address_hint, number_hint,
};

static GHashTable *groups_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static char **words_of(const char *signature)
{
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = signature; *at; at += strspn(at, "<>(){}, ")) {
        size_t length = strcspn(at, "<>(){}, ");
        if (length)
            g_ptr_array_add(words, g_strndup(at, length));
        at += length;
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

/* A group that has yet to be told apart. Its members agree in their first `words` words, and in
 * the first `makers` of HINT_MAKERS. */
struct tie {
    GPtrArray *members;
    size_t words, makers;
};

static bool have_words_left(const GPtrArray *members, size_t word)
{
    ARRAY_EACH(const struct caption, caption, members) {
        if (caption->words[word])
            return true;
    }
    return false;
}

static void add_hint(struct caption *caption, const char *hint)
{
    if (!*hint)
        return;
    if (!caption->hints)
        caption->hints = g_string_new(NULL);
    g_string_append_printf(caption->hints, "%s%s", caption->hints->len ? ", " : "", hint);
}

/* Splits by the next word, or else by the next maker. */
static void split_tie(struct tie tie, GArray *ties)
{
    bool by_word = !tie.makers && have_words_left(tie.members, tie.words);
    g_autoptr(GHashTable) groups = groups_new();
    ARRAY_EACH(struct caption, caption, tie.members) {
        const char *word = by_word ? caption->words[tie.words] : NULL;
        caption->has_full_twin |= !by_word;
        add_to_group(groups,
                     by_word ? g_strdup(word ? word : "") : HINT_MAKERS[tie.makers](caption),
                     caption);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *hint, *value; g_hash_table_iter_next(&each, &hint, &value);) {
        GPtrArray *group = value;
        ARRAY_EACH(struct caption, caption, group) {
            add_hint(caption, g_hash_table_size(groups) > 1 ? hint : "");
        }
        struct tie rest = {group, tie.words + (by_word && *(char *)hint), tie.makers + !by_word};
        if (group->len > 1) {
            g_ptr_array_ref(group);
            g_array_append_val(ties, rest);
        }
    }
}

static void choose_hints(GPtrArray *twins)
{
    ARRAY_EACH(struct caption, caption, twins) {
        caption->words = words_of(caption->signature);
    }
    g_autoptr(GArray) ties = g_array_new(FALSE, FALSE, sizeof(struct tie));
    g_array_append_vals(ties, &(struct tie){.members = g_ptr_array_ref(twins)}, 1);
    while (ties->len) {
        struct tie tie = g_array_index(ties, struct tie, ties->len - 1);
        g_array_set_size(ties, ties->len - 1);
        split_tie(tie, ties);
        g_ptr_array_unref(tie.members);
    }
    ARRAY_EACH(struct caption, caption, twins) {
        g_strfreev(g_steal_pointer(&caption->words));
    }
}

static void tell_apart(const struct captions *captions, GPtrArray *namesakes)
{
    g_autoptr(GHashTable) groups = groups_new();
    ARRAY_EACH(struct caption, caption, namesakes) {
        caption->namesakes = NULL;
        describe_lambda(captions, caption);
        if (namesakes->len > 1) {
            caption->signature = function_signature(caption->function);
            add_to_group(groups, shortest_form(caption), caption);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *twins; g_hash_table_iter_next(&each, NULL, &twins);) {
        if (((GPtrArray *)twins)->len > 1)
            choose_hints(twins);
    }
    g_ptr_array_unref(namesakes);
}

static const struct caption *caption_of(struct captions *captions, const struct function *function)
{
    struct caption *caption =
        catalog_intern(&captions->captions, &function, sizeof(void *), sizeof *caption);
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
    if (caption->stem || caption->lambda_place)
        return finish(shortest_form(caption), caption->hints);
    if (!caption->signature)
        return function_short_name(function, width);
    if (!caption->has_full_twin && strlen(caption->signature) <= width)
        return finish(with_unit(g_strdup(caption->signature), function), NULL);
    return finish(shortest_form(caption), caption->hints);
}

char *caption_fitted(struct captions *captions, const struct function *function, size_t width)
{
    g_autofree char *whole = caption_short(captions, function, width);
    if (text_width(whole) <= width)
        return g_steal_pointer(&whole);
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
                  caption->has_full_twin ? caption->hints : NULL);
}
