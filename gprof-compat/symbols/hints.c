#include "symbols/hints.h"

#include <inttypes.h>

#include "support/iberty.h"
#include "support/intern.h"
#include "support/order.h"
#include "symbols/lines.h"
#include "symbols/words.h"

/* What may tell namesakes apart, from the most helpful to the last resort. */

static char *module_hint(const struct function *function)
{
    return g_strdup(function->module);
}

/* A compiler can make several functions of one constructor or destructor. */
static char *variant_hint(const struct function *function)
{
    enum gnu_v3_ctor_kinds constructor = is_gnu_v3_mangled_ctor(function->symbol);
    enum gnu_v3_dtor_kinds destructor = is_gnu_v3_mangled_dtor(function->symbol);
    if (constructor == gnu_v3_complete_object_ctor || destructor == gnu_v3_complete_object_dtor)
        return g_strdup("complete");
    if (constructor == gnu_v3_base_object_ctor || destructor == gnu_v3_base_object_dtor)
        return g_strdup("base");
    return g_strdup(destructor == gnu_v3_deleting_dtor ? "deleting" : "");
}

/* Only local functions can have one symbol and be in different files. */
static struct frame local_declaration(const struct function *function)
{
    return function->is_global ? (struct frame){0} : function_declaration(function);
}

static char *file_hint(const struct function *function)
{
    const char *file = local_declaration(function).file;
    return file ? g_path_get_basename(file) : g_strdup("");
}

static char *folder_hint(const struct function *function)
{
    const char *file = local_declaration(function).file;
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    g_autofree char *name = folder ? g_path_get_basename(folder) : NULL;
    return name ? g_strconcat(name, "/", NULL) : g_strdup("");
}

static char *suffix_hint(const struct function *function)
{
    const char *suffix = strchr(function->symbol, '.');
    return g_strdup(suffix ? suffix : "");
}

static char *line_hint(const struct function *function)
{
    unsigned line = local_declaration(function).line;
    return line ? g_strdup_printf("line %u", line) : g_strdup("");
}

static char *address_hint(const struct function *function)
{
    return function->start ? g_strdup_printf("0x%" PRIx64, function->start) : g_strdup("");
}

static char *(*const HINT_MAKERS[])(const struct function *function) = {
    module_hint, variant_hint, file_hint, folder_hint, suffix_hint, line_hint, address_hint,
};

struct member {
    struct hinted *hinted;
    struct words *words; /* those that have not been compared yet */
    struct word key;
};

/* Members that agree in all words so far, and in the first `makers` of HINT_MAKERS. */
struct tie {
    struct member *first, *end;
    size_t makers;
};

static void add_hint(struct hinted *hinted, struct word hint)
{
    if (!hint.length)
        return;
    hinted->hints = hinted->hints ? g_string_append(hinted->hints, ", ") : g_string_new(NULL);
    g_string_append_len(hinted->hints, hint.text, (gssize)hint.length);
}

static int compare_keys(const void *first, const void *second)
{
    struct word a = ((const struct member *)first)->key, b = ((const struct member *)second)->key;
    return a.length != b.length ? ORDER(a.length, b.length) : memcmp(a.text, b.text, a.length);
}

static struct word made_hint(const struct tie *tie, const struct member *member)
{
    g_autofree char *hint = tie->makers < G_N_ELEMENTS(HINT_MAKERS)
                                ? HINT_MAKERS[tie->makers](member->hinted->function)
                                : g_strdup_printf("#%td", member - tie->first + 1);
    return (struct word){intern(hint), strlen(hint)};
}

/* Takes each member's next word, or else the next maker's hint. Returns whether they differ. */
static bool take_keys(struct tie *tie)
{
    bool by_word = false, differ = false;
    for (struct member *member = tie->first; member < tie->end; member++) {
        member->key = words_next(member->words);
        by_word |= member->key.text != NULL;
    }
    for (struct member *member = tie->first; member < tie->end; member++) {
        if (!member->key.text)
            member->key = by_word ? (struct word){"", 0} : made_hint(tie, member);
        member->hinted->has_full_twin |= !by_word;
        differ |= compare_keys(member, tie->first) != 0;
    }
    tie->makers += !by_word;
    return differ;
}

static void split_tie(struct tie tie, GArray *ties)
{
    while (!take_keys(&tie))
        continue;
    qsort(tie.first, tie.end - tie.first, sizeof *tie.first, compare_keys);
    for (struct tie part = {tie.first, tie.first, tie.makers}; part.first < tie.end;
         part.first = part.end) {
        for (; part.end < tie.end && compare_keys(part.end, part.first) == 0; part.end++)
            add_hint(part.end->hinted, part.end->key);
        if (part.end - part.first > 1)
            g_array_append_val(ties, part);
    }
}

void choose_hints(const GPtrArray *twins)
{
    if (twins->len < 2)
        return;
    struct member *members = g_new(struct member, twins->len);
    for (guint i = 0; i < twins->len; i++) {
        struct hinted *hinted = twins->pdata[i];
        members[i] = (struct member){hinted, .words = words_new(hinted->function->symbol)};
    }
    g_autoptr(GArray) ties = g_array_new(FALSE, FALSE, sizeof(struct tie));
    g_array_append_vals(ties, &(struct tie){members, members + twins->len, 0}, 1);
    while (ties->len) {
        struct tie tie = g_array_index(ties, struct tie, ties->len - 1);
        g_array_set_size(ties, ties->len - 1);
        split_tie(tie, ties);
    }
    for (guint i = 0; i < twins->len; i++)
        words_free(members[i].words);
    g_free(members);
}
