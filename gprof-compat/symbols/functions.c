#include "symbols/functions.h"

#include <inttypes.h>

#include "support/hash.h"
#include "support/intern.h"
#include "support/order.h"
#include "symbols/starts.h"

enum part { OWN_CODE, PLT, PART_COUNT };

/* A profile touches few of a library's functions, so everything here is made on first use. */
struct function_table {
    struct starts starts;
    struct function **functions; /* one for each start */
    GHashTable *by_symbol;       /* the start with a symbol, or NULL if there are several */
};

static enum part part_of(const asection *section)
{
    return strncmp(section->name, ".plt", strlen(".plt")) == 0 ? PLT : OWN_CODE;
}

static struct function_table *table_of(struct binary *binary, enum part part)
{
    if (!binary->functions)
        binary->functions = g_new0(struct function_table, PART_COUNT);
    struct function_table *table = &binary->functions[part];
    if (!table->functions) {
        table->starts = part == PLT ? starts_of_plt_stubs(binary) : starts_of_functions(binary);
        table->functions = g_new0(struct function *, table->starts.count + 1);
    }
    return table;
}

static const struct start *only_start_named(struct function_table *table, const char *symbol)
{
    if (!table->by_symbol) {
        table->by_symbol = g_hash_table_new(hash_text, g_str_equal);
        for (size_t i = 0; i < table->starts.count; i++) {
            struct start *start = &table->starts.items[i];
            char *name = (char *)start->symbol;
            if (name && !g_hash_table_insert(table->by_symbol, name, start))
                g_hash_table_insert(table->by_symbol, name, NULL);
        }
    }
    return g_hash_table_lookup(table->by_symbol, symbol);
}

/* GNAT joins a unit and a name with two underscores. Such a program has C functions too. */
static bool is_ada_symbol(const char *symbol)
{
    return g_str_has_prefix(symbol, "_ada_") || (g_ascii_islower(*symbol) && strstr(symbol, "__"));
}

static const struct function *function_of(struct binary *binary, struct function_table *table,
                                          const struct start *start)
{
    struct function **function = &table->functions[start - table->starts.items];
    if (*function)
        return *function;
    *function = g_new(struct function, 1);
    **function = (struct function){
        .symbol = start->symbol ? start->symbol
                                : g_strdup_printf("%s+0x%" PRIx64, binary->module, start->address),
        .module = binary->module,
        .unit = start->unit && !only_start_named(table, start->symbol) ? start->unit : NULL,
        .twins = start->twins,
        .binary = binary,
        .start = start->address,
        .is_global = start->is_global,
        .is_ada = table->starts.has_ada && start->symbol && is_ada_symbol(start->symbol),
        .is_anonymous = start->is_anonymous,
    };
    return *function;
}

static int compare_functions(const void *first, const void *second)
{
    const struct function *a = first, *b = second;
    return ORDER(a->start, b->start);
}

GArray *binary_functions(struct binary *binary)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct function));
    for (enum part part = 0; part < PART_COUNT; part++) {
        struct function_table *table = table_of(binary, part);
        for (size_t i = 0; i < table->starts.count; i++) {
            const struct start *start = &table->starts.items[i];
            const asection *section = code_section_at(binary->file, start->address);
            if (section && part_of(section) == part)
                g_array_append_vals(functions, function_of(binary, table, start), 1);
        }
    }
    g_array_sort(functions, compare_functions);
    return functions;
}

const struct function *binary_function_at(struct binary *binary, uint64_t address)
{
    const asection *section = code_section_at(binary->file, address);
    if (!section)
        return NULL;
    struct function_table *table = table_of(binary, part_of(section));
    size_t low = 0, high = table->starts.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->starts.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? function_of(binary, table, &table->starts.items[low - 1]) : NULL;
}

uint64_t function_next_probe(const struct function *function, uint64_t address)
{
    enum { STEP_GROWTH = 32 };
    uint64_t next = address + 1 + (address - function->start) / STEP_GROWTH;
    const struct function *there =
        function->binary ? binary_function_at(function->binary, next) : NULL;
    return there && there->start == function->start ? next : 0;
}

const struct function *binary_function_named(struct binary *binary, const char *symbol)
{
    struct function_table *table = table_of(binary, OWN_CODE);
    const struct start *start = only_start_named(table, symbol);
    return start ? function_of(binary, table, start) : NULL;
}

/* Units spell the path of one header in different ways. */
static struct source_line comparable(struct source_line place)
{
    static GHashTable *known;
    if (!place.file)
        return place;
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    const char *file = g_hash_table_lookup(known, place.file);
    if (!file) {
        g_autofree char *canonical = g_canonicalize_filename(place.file, "/");
        file = intern(canonical);
        g_hash_table_insert(known, (char *)place.file, (char *)file);
    }
    return (struct source_line){file, place.line};
}

bool declarations_may_agree(struct source_line a, struct source_line b)
{
    return !a.file || !b.file || (a.line == b.line && comparable(a).file == comparable(b).file);
}

void function_declare(const struct function *function, struct source_line declaration)
{
    if (!function->declaration.file)
        ((struct function *)function)->declaration = declaration;
}

/* The place of the function with this description and declaration. */
static struct function **slot_of(struct function description, struct source_line declaration)
{
    static struct catalog known;
    if (!known.values)
        catalog_init(&known);
    description.declaration = comparable(declaration);
    struct {
        char key[offsetof(struct function, binary)];
        struct function *function;
    } *slot = catalog_intern(&known, &description, sizeof slot->key, sizeof *slot);
    return &slot->function;
}

const struct function *function_like(struct function description)
{
    description.symbol = intern(description.symbol);
    description.module = intern(description.module);
    /* The first of a name also stands for any whose declaration is unknown. */
    struct function **function = slot_of(description, (struct source_line){0});
    if (*function && !declarations_may_agree((*function)->declaration, description.declaration))
        function = slot_of(description, description.declaration);
    if (!*function)
        *function = g_memdup2(&description, sizeof description);
    function_declare(*function, description.declaration);
    if (description.lambda.file)
        (*function)->lambda = description.lambda;
    return *function;
}

const struct function *function_without_code(const char *module, const char *symbol)
{
    return function_like((struct function){.symbol = symbol, .module = module});
}
