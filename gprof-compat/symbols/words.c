/* A symbol refers back to the types that it has named, so that spelt out it can be a hundred times
 * as long. Walking the demangler's tree visits each type once. */
#include "symbols/words.h"

#include <stdbool.h>

#include "support/iberty.h"
#include "support/intern.h"
#include "symbols/names.h"

struct walk {
    GArray *words;
    GArray *qualifiers; /* words that say the least, and so come last */
    GPtrArray *pending;
    GPtrArray *spelt_out; /* the templates whose arguments have been listed */
};

static void add_word(GArray *words, const char *text, size_t length)
{
    g_array_append_vals(words, &(struct word){text, length}, 1);
}

static void append_piece(const char *piece, size_t length, void *text)
{
    g_string_append_len(text, piece, length);
}

/* A template's parameter cannot be printed alone, and adds nothing to its argument. */
static void add_printed(struct walk *walk, struct demangle_component *node)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (node->type != DEMANGLE_COMPONENT_TEMPLATE_PARAM &&
        cplus_demangle_print_callback(DMGL_ANSI, node, append_piece, text))
        add_word(walk->words, intern(text->str), text->len);
}

static void visit_next(struct walk *walk, struct demangle_component *first,
                       struct demangle_component *second)
{
    if (second)
        g_ptr_array_add(walk->pending, second);
    if (first)
        g_ptr_array_add(walk->pending, first);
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

static void visit_template(struct walk *walk, struct demangle_component *node)
{
    bool is_new = !g_ptr_array_find(walk->spelt_out, node, NULL);
    if (is_new)
        g_ptr_array_add(walk->spelt_out, node);
    visit_next(walk, node->u.s_binary.left, is_new ? node->u.s_binary.right : NULL);
}

static void visit(struct walk *walk, struct demangle_component *node)
{
    switch (node->type) {
    case DEMANGLE_COMPONENT_NAME:
        add_word(walk->words, node->u.s_name.s, node->u.s_name.len);
        break;
    case DEMANGLE_COMPONENT_SUB_STD:
        add_word(walk->words, node->u.s_string.string, node->u.s_string.len);
        break;
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        visit_next(walk, node->u.s_binary.right, node->u.s_binary.left);
        break;
    case DEMANGLE_COMPONENT_TEMPLATE:
        visit_template(walk, node);
        break;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE_ARGLIST:
    case DEMANGLE_COMPONENT_ARGLIST:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CLONE:
        visit_next(walk, node->u.s_binary.left, node->u.s_binary.right);
        break;
    case DEMANGLE_COMPONENT_FUNCTION_TYPE:
        visit_next(walk, node->u.s_binary.right, NULL);
        break;
    case DEMANGLE_COMPONENT_PACK_EXPANSION:
        visit_next(walk, node->u.s_binary.left, NULL);
        break;
    case DEMANGLE_COMPONENT_LAMBDA: {
        g_autofree char *number = g_strdup_printf("lambda #%d", node->u.s_unary_num.num + 1);
        add_word(walk->words, intern(number), strlen(number));
        visit_next(walk, node->u.s_unary_num.sub, NULL);
        break;
    }
    default:
        if (!qualifier_of(node)) {
            add_printed(walk, node);
            break;
        }
        add_word(walk->qualifiers, qualifier_of(node), strlen(qualifier_of(node)));
        visit_next(walk, node->u.s_binary.left, NULL);
    }
}

static GArray *words_of_text(const char *text)
{
    static const char SEPARATORS[] = "<>(), ";
    GArray *words = g_array_new(FALSE, FALSE, sizeof(struct word));
    for (const char *at = text + strcspn(text, "<("); *(at += strspn(at, SEPARATORS));) {
        add_word(words, at, strcspn(at, SEPARATORS));
        at += strcspn(at, SEPARATORS);
    }
    return words;
}

GArray *symbol_words(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z") || is_rust_symbol(symbol))
        return words_of_text(symbol);
    /* Only a damaged symbol comes near it. */
    enum { MAX_VISITS = 100000 };
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GPtrArray) spelt_out = g_ptr_array_new();
    g_autoptr(GArray) qualifiers = g_array_new(FALSE, FALSE, sizeof(struct word));
    struct walk walk = {g_array_new(FALSE, FALSE, sizeof(struct word)), qualifiers, pending,
                        spelt_out};
    void *memory = NULL;
    visit_next(&walk, cplus_demangle_v3_components(symbol, DMGL_ANSI | DMGL_PARAMS, &memory), NULL);
    for (unsigned visits = 0; pending->len && visits < MAX_VISITS; visits++)
        visit(&walk, g_ptr_array_steal_index(pending, pending->len - 1));
    free(memory);
    return g_array_append_vals(walk.words, qualifiers->data, qualifiers->len);
}
