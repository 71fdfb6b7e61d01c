#include "symbols/functions.h"

#include <elf.h>
#include <inttypes.h>

#include "support/order.h"

struct function_table {
    GArray *by_address;
    GHashTable *by_symbol;
};

/* Of several names for one address, the one with the lowest rank is used. */
enum rank { GLOBAL_FUNCTION, LOCAL_FUNCTION, LABEL, UNWIND_ENTRY, SECTION };

struct candidate {
    struct function function;
    enum rank rank;
};

static void add(GArray *candidates, struct binary *binary, enum rank rank, struct function function)
{
    /* The lowest bit marks Thumb code. */
    if (binary->machine == EM_ARM)
        function.start &= ~UINT64_C(1);
    function.binary = binary;
    function.module = binary->module;
    if (code_section_at(binary->file, function.start))
        g_array_append_vals(candidates, &(struct candidate){function, rank}, 1);
}

static const char *without_version(const char *symbol)
{
    const char *at = strchr(symbol, '@');
    return at && !g_str_has_suffix(at, "@plt") ? g_strndup(symbol, at - symbol) : symbol;
}

/* Returns whether it is a local function. */
static bool add_symbol(GArray *candidates, struct binary *binary, const asymbol *symbol,
                       const char *unit)
{
    bool is_function = symbol->flags & (BSF_FUNCTION | BSF_GNU_INDIRECT_FUNCTION | BSF_SYNTHETIC);
    bool is_global = symbol->flags & (BSF_GLOBAL | BSF_WEAK);
    if (!(symbol->section->flags & SEC_CODE) || !*symbol->name)
        return false;
    if (!is_function && (symbol->flags & (BSF_OBJECT | BSF_DEBUGGING | BSF_SECTION_SYM) ||
                         strpbrk(symbol->name, "$.")))
        return false;
    enum rank function_rank = is_global ? GLOBAL_FUNCTION : LOCAL_FUNCTION;
    add(candidates, binary, is_function ? function_rank : LABEL,
        (struct function){.symbol = without_version(symbol->name),
                          .unit = is_global ? NULL : unit,
                          .start = bfd_asymbol_value(symbol),
                          .is_global = is_global});
    return is_function && !is_global;
}

static bool add_full_symbols(GArray *candidates, struct binary *binary)
{
    bool has_local_functions = false;
    const char *unit = NULL;
    for (asymbol **symbol = binary_symbols(binary); *symbol; symbol++) {
        if ((*symbol)->flags & BSF_FILE)
            unit = *(*symbol)->name ? (*symbol)->name : NULL;
        has_local_functions |= add_symbol(candidates, binary, *symbol, unit);
    }
    return has_local_functions;
}

/* The PLT's stubs, and the exported functions, which a full symbol table has too. */
static void add_dynamic_symbols(GArray *candidates, struct binary *binary, bool with_exported)
{
    long size = bfd_get_dynamic_symtab_upper_bound(binary->file);
    if (size <= 0)
        return;
    asymbol **symbols = g_malloc0(size), *stubs = NULL;
    long count = MAX(bfd_canonicalize_dynamic_symtab(binary->file, symbols), 0);
    for (long i = 0; with_exported && i < count; i++)
        add_symbol(candidates, binary, symbols[i], NULL);
    long stub_count = bfd_get_synthetic_symtab(binary->file, 0, NULL, count, symbols, &stubs);
    for (long i = 0; i < stub_count; i++)
        add_symbol(candidates, binary, &stubs[i], NULL);
    g_free(symbols);
}

/* Stripping leaves the sorted table of function starts that exceptions need. Without it, a static
 * function would be charged to the exported one before it. */
static void add_unwind_entries(GArray *candidates, struct binary *binary)
{
    /* Version 1, and the one encoding that linkers use: 32 bits, from the start of the section. */
    static const uint8_t USUAL_START[] = {1, 0x1b, 0x03, 0x3b};
    enum { TABLE_OFFSET = 12, ENTRY_SIZE = 8 };
    asection *section = bfd_get_section_by_name(binary->file, ".eh_frame_hdr");
    bfd_byte *table = NULL;
    if (!section || section->size < TABLE_OFFSET ||
        !bfd_malloc_and_get_section(binary->file, section, &table))
        return;
    bool is_usual = memcmp(table, USUAL_START, sizeof USUAL_START) == 0;
    for (size_t at = TABLE_OFFSET; is_usual && at + ENTRY_SIZE <= section->size; at += ENTRY_SIZE) {
        uint64_t start = section->vma + bfd_get_signed_32(binary->file, table + at);
        char *symbol = g_strdup_printf("%s+0x%" PRIx64, binary->module, start);
        add(candidates, binary, UNWIND_ENTRY,
            (struct function){.symbol = symbol, .start = start, .is_anonymous = true});
    }
    free(table);
}

static void add_sections(GArray *candidates, struct binary *binary, bool stripped)
{
    for (const asection *section = binary->file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE)
            add(candidates, binary, SECTION,
                (struct function){
                    .symbol = section->name, .start = section->vma, .is_anonymous = stripped});
    }
}

/* Of aliases, "malloc" is a better name than "__libc_malloc". */
static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    if (a->function.start != b->function.start)
        return ORDER(a->function.start, b->function.start);
    if (a->rank != b->rank)
        return ORDER(a->rank, b->rank);
    const char *name_a = a->function.symbol, *name_b = b->function.symbol;
    int order = ORDER(strspn(name_a, "_"), strspn(name_b, "_"));
    if (!order)
        order = ORDER(strlen(name_a), strlen(name_b));
    return order ? order : strcmp(name_a, name_b);
}

static GArray *best_at_each_address(GArray *candidates)
{
    g_array_sort(candidates, compare_candidates);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct function));
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        if (i == 0 || candidate[-1].function.start != candidate->function.start)
            g_array_append_vals(functions, &candidate->function, 1);
    }
    return functions;
}

/* Also drops the unit of each function whose name says enough. */
static GHashTable *index_by_symbol(GArray *functions)
{
    GHashTable *by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) ambiguous = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < functions->len; i++) {
        struct function *function = &g_array_index(functions, struct function, i);
        struct function *namesake = g_hash_table_lookup(by_symbol, function->symbol);
        if (namesake) {
            g_hash_table_add(ambiguous, namesake);
            g_hash_table_add(ambiguous, function);
        } else {
            g_hash_table_insert(by_symbol, (char *)function->symbol, function);
        }
    }
    for (guint i = 0; i < functions->len; i++) {
        struct function *function = &g_array_index(functions, struct function, i);
        if (g_hash_table_contains(ambiguous, function))
            g_hash_table_remove(by_symbol, function->symbol);
        else
            function->unit = NULL;
    }
    return by_symbol;
}

static const struct function_table *table_of(struct binary *binary)
{
    if (binary->functions)
        return binary->functions;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    bool stripped = !add_full_symbols(candidates, binary);
    add_dynamic_symbols(candidates, binary, stripped);
    if (stripped)
        add_unwind_entries(candidates, binary);
    add_sections(candidates, binary, stripped);

    binary->functions = g_new0(struct function_table, 1);
    binary->functions->by_address = best_at_each_address(candidates);
    binary->functions->by_symbol = index_by_symbol(binary->functions->by_address);
    return binary->functions;
}

const GArray *binary_functions(struct binary *binary)
{
    return table_of(binary)->by_address;
}

const struct function *binary_function_at(struct binary *binary, uint64_t address)
{
    const GArray *functions = binary_functions(binary);
    guint low = 0, high = functions->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(functions, struct function, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || !code_section_at(binary->file, address))
        return NULL;
    return &g_array_index(functions, struct function, low - 1);
}

const struct function *binary_function_named(struct binary *binary, const char *symbol)
{
    const struct function *function = g_hash_table_lookup(table_of(binary)->by_symbol, symbol);
    return function ? function : function_without_code(binary->module, symbol);
}

const struct function *function_without_code(const char *module, const char *symbol)
{
    static struct catalog known;
    if (!known.values)
        catalog_init(&known);
    struct function wanted = {.symbol = g_intern_string(symbol), .module = g_intern_string(module)};
    return catalog_intern(&known, &wanted, offsetof(struct function, unit), sizeof wanted);
}
