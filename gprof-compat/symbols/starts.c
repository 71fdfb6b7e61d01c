#include "symbols/starts.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>

#include "support/order.h"
#include "symbols/debug_files.h"
#include "symbols/twins.h"

struct collection {
    struct binary *binary;
    struct starts found;
    size_t capacity;
};

static void add(struct collection *collection, struct start start)
{
    enum { FIRST_CAPACITY = 1024 };
    struct starts *found = &collection->found;
    if (found->count == collection->capacity) {
        collection->capacity = MAX(2 * found->count, FIRST_CAPACITY);
        found->items = g_renew(struct start, found->items, collection->capacity);
    }
    /* The lowest bit marks Thumb code. */
    if (collection->binary->machine == EM_ARM)
        start.address &= ~UINT64_C(1);
    found->items[found->count++] = start;
}

static const char *without_version(const char *symbol)
{
    const char *at = strchr(symbol, '@');
    return at && !g_str_has_suffix(at, "@plt") ? g_strndup(symbol, at - symbol) : symbol;
}

/* C++ has weak symbols for all that is defined in headers. */
static bool is_alias(const asymbol *symbol)
{
    return (symbol->flags & BSF_WEAK && !g_str_has_prefix(symbol->name, "_Z")) ||
           (strchr(symbol->name, '@') && !strstr(symbol->name, "@@"));
}

/* Returns whether it is a local function. */
static bool add_symbol(struct collection *collection, const asymbol *symbol, const char *unit)
{
    bool is_function = symbol->flags & (BSF_FUNCTION | BSF_GNU_INDIRECT_FUNCTION | BSF_SYNTHETIC);
    bool is_global = symbol->flags & (BSF_GLOBAL | BSF_WEAK);
    if (!(symbol->section->flags & SEC_CODE) || !*symbol->name)
        return false;
    if (!is_function && (symbol->flags & (BSF_OBJECT | BSF_DEBUGGING | BSF_SECTION_SYM) ||
                         strpbrk(symbol->name, "$.")))
        return false;
    enum rank function_rank = is_global ? GLOBAL_FUNCTION : LOCAL_FUNCTION;
    add(collection, (struct start){.address = bfd_asymbol_value(symbol),
                                   .symbol = without_version(symbol->name),
                                   .unit = is_global ? NULL : unit,
                                   .rank = is_function ? function_rank : LABEL,
                                   .is_global = is_global,
                                   .is_alias = is_alias(symbol),
                                   .is_ifunc = symbol->flags & BSF_GNU_INDIRECT_FUNCTION});
    return is_function && !is_global;
}

/* Returns whether there are local functions among them. */
static bool add_symbols(struct collection *collection, asymbol *const *symbols)
{
    static const char GNAT[] = "__gnat_";
    bool has_local_functions = false;
    const char *unit = NULL;
    for (asymbol *const *symbol = symbols; *symbol; symbol++) {
        if ((*symbol)->flags & BSF_FILE)
            unit = *(*symbol)->name ? (*symbol)->name : NULL;
        collection->found.has_ada |= strncmp((*symbol)->name, GNAT, strlen(GNAT)) == 0;
        has_local_functions |= add_symbol(collection, *symbol, unit);
    }
    return has_local_functions;
}

/* Fedora and its kin leave the symbols of local functions in a compressed section. */
static void add_compressed_symbols(struct collection *collection)
{
    if (!bfd_get_section_by_name(collection->binary->file, ".gnu_debugdata"))
        return;
    g_autoptr(GArray) symbols = function_symbols_of(collection->binary->path, NULL);
    for (guint i = 0; i < symbols->len; i++) {
        const struct function_symbol *symbol = &g_array_index(symbols, struct function_symbol, i);
        add(collection,
            (struct start){symbol->address, without_version(symbol->name), .rank = LOCAL_FUNCTION,
                           .is_global = symbol->is_global, .is_alias = true});
    }
}

/* Stripping leaves the sorted table of function starts that exceptions need. Without it, a static
 * function would be charged to the exported one before it. */
static void add_unwind_entries(struct collection *collection)
{
    /* Version 1, and the one encoding that linkers use: 32 bits, from the start of the section. */
    static const uint8_t USUAL_START[] = {1, 0x1b, 0x03, 0x3b};
    enum { TABLE_OFFSET = 12, ENTRY_SIZE = 8 };
    bfd *file = collection->binary->file;
    asection *section = bfd_get_section_by_name(file, ".eh_frame_hdr");
    bfd_byte *table = NULL;
    if (!section || section->size < TABLE_OFFSET ||
        !bfd_malloc_and_get_section(file, section, &table))
        return;
    bool is_usual = memcmp(table, USUAL_START, sizeof USUAL_START) == 0;
    for (size_t at = TABLE_OFFSET; is_usual && at + ENTRY_SIZE <= section->size; at += ENTRY_SIZE) {
        uint64_t address = section->vma + bfd_get_signed_32(file, table + at);
        add(collection, (struct start){address, .rank = UNWIND_ENTRY, .is_anonymous = true});
    }
    free(table);
}

static void add_sections(struct collection *collection, bool are_anonymous)
{
    for (asection *section = collection->binary->file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE)
            add(collection, (struct start){section->vma, section->name, .rank = SECTION,
                                           .is_anonymous = are_anonymous});
    }
}

/* A radix sort: qsort would take longer than reading the symbols. */
static void sort_by_address(struct starts *starts)
{
    enum { DIGIT_BITS = 11, BASE = 1 << DIGIT_BITS };
    uint64_t differing = 0;
    for (size_t i = 0; i < starts->count; i++)
        differing |= starts->items[i].address ^ starts->items[0].address;
    struct start *spare = g_new(struct start, starts->count);
    for (unsigned shift = 0; shift < 64 && differing >> shift; shift += DIGIT_BITS) {
        struct start *from = starts->items;
        size_t places[BASE + 1] = {0};
        for (size_t i = 0; i < starts->count; i++)
            places[(from[i].address >> shift) % BASE + 1]++;
        for (size_t digit = 1; digit < BASE; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < starts->count; i++)
            spare[places[(from[i].address >> shift) % BASE]++] = from[i];
        starts->items = spare;
        spare = from;
    }
    g_free(spare);
}

/* Of aliases, "malloc" is a better name than "__libc_malloc", and "strchr" than the weak "index".
 */
static bool is_better(const struct start *a, const struct start *b)
{
    if (a->is_ifunc != b->is_ifunc)
        return a->is_ifunc;
    if (a->rank != b->rank || !a->symbol)
        return a->rank < b->rank;
    int order = ORDER(strspn(a->symbol, "_"), strspn(b->symbol, "_"));
    if (!order)
        order = ORDER(a->is_alias, b->is_alias);
    if (!order)
        order = ORDER(strlen(a->symbol), strlen(b->symbol));
    return (order ? order : strcmp(a->symbol, b->symbol)) < 0;
}

static struct starts best_at_each_address(struct starts all)
{
    sort_by_address(&all);
    size_t kept = 0;
    for (size_t first = 0, end; first < all.count; first = end) {
        struct start best = all.items[first];
        for (end = first + 1; end < all.count && all.items[end].address == best.address; end++) {
            if (is_better(&all.items[end], &best))
                best = all.items[end];
        }
        if (end - first > 1 && !best.is_ifunc)
            best.twins = twins_of(&best, &all.items[first], end - first);
        all.items[kept++] = best;
    }
    return (struct starts){g_renew(struct start, all.items, kept), kept, all.has_ada};
}

struct starts starts_of_functions(struct binary *binary)
{
    struct collection collection = {.binary = binary};
    bool stripped = !add_symbols(&collection, binary_symbols(binary));
    if (stripped) {
        add_symbols(&collection, binary_dynamic_symbols(binary));
        add_compressed_symbols(&collection);
        add_unwind_entries(&collection);
    }
    add_sections(&collection, stripped);
    return best_at_each_address(collection.found);
}

static struct starts starts_of_resolvers(struct binary *binary)
{
    struct collection collection = {.binary = binary};
    asymbol **tables[] = {binary_dynamic_symbols(binary), binary_symbols(binary)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (asymbol **symbol = tables[i]; *symbol; symbol++) {
            if ((*symbol)->flags & BSF_GNU_INDIRECT_FUNCTION)
                add_symbol(&collection, *symbol, NULL);
        }
    }
    return best_at_each_address(collection.found);
}

static int compare_addresses(const void *first, const void *second)
{
    const struct start *a = first, *b = second;
    return ORDER(a->address, b->address);
}

/* The relocation for a binary's own IFUNC has no symbol, so libbfd names its stub by the address of
 * the resolver. The IFUNC's symbol has that address. */
static void name_ifunc_stubs(struct binary *binary, struct starts stubs)
{
    static const char BY_ADDRESS[] = "*ABS*+0x";
    struct starts resolvers = {0};
    bool has_looked = false;
    for (struct start *stub = stubs.items; stub < stubs.items + stubs.count; stub++) {
        if (!g_str_has_prefix(stub->symbol, BY_ADDRESS))
            continue;
        if (!has_looked)
            resolvers = starts_of_resolvers(binary);
        has_looked = true;
        struct start wanted = {.address =
                                   g_ascii_strtoull(stub->symbol + strlen(BY_ADDRESS), NULL, 16)};
        const struct start *resolver = resolvers.count
                                           ? bsearch(&wanted, resolvers.items, resolvers.count,
                                                     sizeof wanted, compare_addresses)
                                           : NULL;
        stub->symbol =
            resolver ? g_strconcat(resolver->symbol, "@plt", NULL)
                     : g_strdup_printf("%s+0x%" PRIx64 "@plt", binary->module, wanted.address);
    }
    g_free(resolvers.items);
}

struct starts starts_of_plt_stubs(struct binary *binary)
{
    struct collection collection = {.binary = binary};
    asymbol **symbols = binary_dynamic_symbols(binary), *stubs = NULL;
    long count = 0;
    while (symbols[count])
        count++;
    long stub_count = bfd_get_synthetic_symtab(binary->file, 0, NULL, count, symbols, &stubs);
    for (long i = 0; i < stub_count; i++)
        add_symbol(&collection, &stubs[i], NULL);
    name_ifunc_stubs(binary, collection.found);
    add_sections(&collection, false);
    return best_at_each_address(collection.found);
}
