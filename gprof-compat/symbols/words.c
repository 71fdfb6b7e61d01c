/* A symbol refers back to the types that it has named, so that spelt out it can be a hundred times
 * as long. Walking the demangler's tree visits each type once. */
#include "symbols/words.h"

#include <stdbool.h>

#include "support/iberty.h"
#include "support/intern.h"
#include "symbols/names.h"

struct words {
    const char *text; /* what is left of a name that is not C++'s */
    void *tree;
    struct demangle_component *next; /* to be visited before those that are pending */
    GPtrArray *pending;
    GPtrArray *spelt_out;  /* the templates whose arguments have been listed */
    GPtrArray *qualifiers; /* words that say the least, and so come last */
    unsigned visits, qualifiers_given;
};

static struct word word_of(const char *text)
{
    return (struct word){text, strlen(text)};
}

static void append_piece(const char *piece, size_t length, void *text)
{
    g_string_append_len(text, piece, length);
}

static struct word printed(struct demangle_component *node)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_printed = cplus_demangle_print_callback(DMGL_ANSI, node, append_piece, text);
    return is_printed ? word_of(intern(text->str)) : (struct word){0};
}

/* The demangler has one description of each such type. */
static struct word builtin_type(struct demangle_component *node)
{
    static GHashTable *names;
    if (!names)
        names = g_hash_table_new(NULL, NULL);
    const char *name = g_hash_table_lookup(names, node->u.s_builtin.type);
    if (!name) {
        name = printed(node).text;
        g_hash_table_insert(names, (void *)node->u.s_builtin.type, (char *)name);
    }
    return name ? word_of(name) : (struct word){0};
}

static void visit_next(struct words *words, struct demangle_component *first,
                       struct demangle_component *second)
{
    if (first && second)
        g_ptr_array_add(words->pending, second);
    words->next = first ? first : second;
}

static const char *qualifier_of(const struct demangle_component *node)
{
    switch (node->type) {
    case DEMANGLE_COMPONENT_POINTER:
        return "*";
    case DEMANGLE_COMPONENT_REFERENCE:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
        return "&";
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        return "&&";
    case DEMANGLE_COMPONENT_CONST:
    case DEMANGLE_COMPONENT_CONST_THIS:
        return "const";
    default:
        return NULL;
    }
}

static void visit_template(struct words *words, struct demangle_component *node)
{
    bool is_new = !g_ptr_array_find(words->spelt_out, node, NULL);
    if (is_new)
        g_ptr_array_add(words->spelt_out, node);
    visit_next(words, node->u.s_binary.left, is_new ? node->u.s_binary.right : NULL);
}

/* Returns the node's own word, if it has one. */
static struct word visit(struct words *words, struct demangle_component *node)
{
    words->next = NULL;
    switch (node->type) {
    case DEMANGLE_COMPONENT_NAME:
        return (struct word){node->u.s_name.s, node->u.s_name.len};
    case DEMANGLE_COMPONENT_SUB_STD:
        return (struct word){node->u.s_string.string, node->u.s_string.len};
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
        return builtin_type(node);
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM: /* adds nothing to its argument */
        break;
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        visit_next(words, node->u.s_binary.right, node->u.s_binary.left);
        break;
    case DEMANGLE_COMPONENT_TEMPLATE:
        visit_template(words, node);
        break;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE_ARGLIST:
    case DEMANGLE_COMPONENT_ARGLIST:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CLONE:
        visit_next(words, node->u.s_binary.left, node->u.s_binary.right);
        break;
    case DEMANGLE_COMPONENT_FUNCTION_TYPE:
        visit_next(words, node->u.s_binary.right, NULL);
        break;
    case DEMANGLE_COMPONENT_PACK_EXPANSION:
        visit_next(words, node->u.s_binary.left, NULL);
        break;
    case DEMANGLE_COMPONENT_LAMBDA: {
        g_autofree char *number = g_strdup_printf("lambda #%d", node->u.s_unary_num.num + 1);
        visit_next(words, node->u.s_unary_num.sub, NULL);
        return word_of(intern(number));
    }
    default:
        if (!qualifier_of(node))
            return printed(node);
        g_ptr_array_add(words->qualifiers, (char *)qualifier_of(node));
        visit_next(words, node->u.s_binary.left, NULL);
    }
    return (struct word){0};
}

struct words *words_new(const char *symbol)
{
    enum { USUAL_COUNT = 16 };
    struct words *words = g_new0(struct words, 1);
    if (!g_str_has_prefix(symbol, "_Z") || is_rust_symbol(symbol)) {
        words->text = symbol + strcspn(symbol, "<(");
        return words;
    }
    words->next = cplus_demangle_v3_components(symbol, DMGL_ANSI | DMGL_PARAMS, &words->tree);
    words->pending = g_ptr_array_sized_new(USUAL_COUNT);
    words->spelt_out = g_ptr_array_sized_new(USUAL_COUNT);
    words->qualifiers = g_ptr_array_new();
    return words;
}

static struct word next_in_text(struct words *words)
{
    static const char SEPARATORS[] = "<>(), ";
    const char *start = words->text + strspn(words->text, SEPARATORS);
    words->text = start + strcspn(start, SEPARATORS);
    return (struct word){*start ? start : NULL, words->text - start};
}

struct word words_next(struct words *words)
{
    /* Only a damaged symbol comes near it. */
    enum { MAX_VISITS = 100000 };
    if (words->text)
        return next_in_text(words);
    GPtrArray *pending = words->pending, *qualifiers = words->qualifiers;
    while ((words->next || pending->len) && words->visits < MAX_VISITS) {
        words->visits++;
        struct word word = visit(
            words, words->next ? words->next : g_ptr_array_steal_index(pending, pending->len - 1));
        if (word.text)
            return word;
    }
    return words->qualifiers_given < qualifiers->len
               ? word_of(qualifiers->pdata[words->qualifiers_given++])
               : (struct word){0};
}

void words_free(struct words *words)
{
    if (!words->text) {
        free(words->tree);
        g_ptr_array_unref(words->pending);
        g_ptr_array_unref(words->spelt_out);
        g_ptr_array_unref(words->qualifiers);
    }
    g_free(words);
}
