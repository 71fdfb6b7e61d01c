#include "symbols/lines.h"

#include <dwarf.h>

#include "symbols/units.h"

/* Code of an inlined call. */
struct inlined_range {
    Dwarf_Addr start, end;
    Dwarf_Die call;
    unsigned depth; /* 0 for a call that the holder makes */
};

static struct source_line known_or_none(const char *file, unsigned line)
{
    return file && line ? (struct source_line){file, line} : (struct source_line){0};
}

static struct source_line line_of_row(Dwarf_Die *unit, Dwarf_Line *row)
{
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct source_line){0};
    return known_or_none(unit_source_path(unit, dwarf_linesrc(row, NULL, NULL)), line);
}

struct source_line line_at(struct binary *binary, uint64_t address, unsigned *discriminator)
{
    Dwarf_Die *unit = unit_at(binary, address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    if (row && discriminator)
        dwarf_linediscriminator(row, discriminator);
    return line_of_row(unit, row);
}

/* An address can have several rows, its views, of which line_at gives the last. */
static struct source_line line_in_view(struct binary *binary, uint64_t address, size_t view)
{
    Dwarf_Die *unit = unit_at(binary, address);
    Dwarf_Lines *rows;
    size_t low = 0, high;
    if (!unit || dwarf_getsrclines(unit, &rows, &high) != 0)
        return (struct source_line){0};
    Dwarf_Addr at = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        bool ends_code = false;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &at);
        dwarf_lineendsequence(dwarf_onesrcline(rows, middle), &ends_code);
        if (at < address || (at == address && ends_code))
            low = middle + 1;
        else
            high = middle;
    }
    Dwarf_Line *row = dwarf_onesrcline(rows, low + view);
    return dwarf_lineaddr(row, &at) == 0 && at == address ? line_of_row(unit, row)
                                                          : line_at(binary, address, NULL);
}

/* dwarf_decl_file takes DWARF 5's file 0 for none. */
static struct source_line line_in_attributes(Dwarf_Die *entry, unsigned file_key, unsigned line_key)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index, line;
    Dwarf_Half version;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, line_key, &attribute), &line) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(entry, file_key, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct source_line){0};
    return known_or_none(unit_source_path(&unit, dwarf_filesrc(files, index, NULL, NULL)), line);
}

static struct source_line declaration_of(Dwarf_Die *entry)
{
    return line_in_attributes(entry, DW_AT_decl_file, DW_AT_decl_line);
}

static const char *symbol_of(Dwarf_Die *entry)
{
    static const unsigned KEYS[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        Dwarf_Attribute attribute;
        const char *symbol = dwarf_formstring(dwarf_attr_integrate(entry, KEYS[i], &attribute));
        if (symbol && *symbol)
            return symbol;
    }
    return "[inlined]";
}

// NOLINTNEXTLINE(misc-no-recursion): entries are a tree, and the nesting is bounded
static void add_inlined_ranges(GArray *ranges, Dwarf_Die *parent, unsigned depth, unsigned nesting)
{
    Dwarf_Die entry;
    if (nesting == MAX_INLINE_DEPTH || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        bool is_call = tag == DW_TAG_inlined_subroutine;
        struct inlined_range range = {.call = entry, .depth = depth};
        Dwarf_Addr base;
        ptrdiff_t at = 0;
        while (is_call && (at = dwarf_ranges(&entry, at, &base, &range.start, &range.end)) > 0)
            g_array_append_val(ranges, range);
        if (is_call || tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
            tag == DW_TAG_catch_block)
            add_inlined_ranges(ranges, &entry, depth + is_call, nesting + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* Each call comes before those that were inlined into it. */
static const GArray *inlined_ranges_of(Dwarf_Die *function)
{
    static GHashTable *by_entry;
    if (!by_entry)
        by_entry = g_hash_table_new(NULL, NULL);
    GArray *ranges = g_hash_table_lookup(by_entry, function->addr);
    if (!ranges) {
        ranges = g_array_new(FALSE, FALSE, sizeof(struct inlined_range));
        add_inlined_ranges(ranges, function, 0, 0);
        g_hash_table_insert(by_entry, function->addr, ranges);
    }
    return ranges;
}

/* Outermost first. Returns their number. */
static size_t inlined_calls_at(struct binary *binary, uint64_t address, Dwarf_Die *calls[])
{
    Dwarf_Die function;
    if (!function_entry_at(binary, address, ALL_FUNCTIONS, &function))
        return 0;
    const GArray *ranges = inlined_ranges_of(&function);
    size_t count = 0;
    for (guint i = 0; i < ranges->len; i++) {
        struct inlined_range *range = &g_array_index(ranges, struct inlined_range, i);
        if (address >= range->start && address < range->end && range->depth >= count)
            calls[count++] = &range->call;
    }
    return count;
}

const struct function *inlined_function(const struct function *holder, const char *symbol,
                                        struct source_line declaration)
{
    const struct function *with_code =
        holder->binary ? binary_function_named(holder->binary, symbol) : NULL;
    if (with_code) {
        struct frame own = function_declaration(with_code);
        if (declarations_may_agree(declaration, (struct source_line){own.file, own.line}))
            return with_code;
    }
    return function_like((struct function){.symbol = symbol,
                                           .module = holder->module,
                                           .is_ada = holder->is_ada,
                                           .declaration = declaration});
}

/* gcc declares no line for a lambda, but notes the row at which an inlined call begins. */
static struct source_line declaration_of_inlined(struct binary *binary, Dwarf_Die *call)
{
    struct source_line declared = declaration_of(call);
    Dwarf_Attribute attribute;
    Dwarf_Addr entry;
    Dwarf_Word view = 0;
    if (declared.file || !g_str_has_prefix(symbol_of(call), "operator()") ||
        dwarf_entrypc(call, &entry) != 0)
        return declared;
    bool has_view = dwarf_formudata(dwarf_attr(call, DW_AT_GNU_entry_view, &attribute), &view) == 0;
    return has_view ? line_in_view(binary, entry, view) : line_at(binary, entry, NULL);
}

static const struct function *callee_of(const struct function *holder, Dwarf_Die *call)
{
    static GHashTable *by_call;
    if (!by_call)
        by_call = g_hash_table_new(NULL, NULL);
    const struct function *callee = g_hash_table_lookup(by_call, call->addr);
    if (!callee) {
        callee =
            inlined_function(holder, symbol_of(call), declaration_of_inlined(holder->binary, call));
        g_hash_table_insert(by_call, call->addr, (void *)callee);
    }
    return callee;
}

GArray *frames_at(const struct function *holder, uint64_t address)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    struct binary *binary = holder->binary;
    struct source_line place = binary ? line_at(binary, address, NULL) : (struct source_line){0};
    Dwarf_Die *calls[MAX_INLINE_DEPTH];
    for (size_t i = binary ? inlined_calls_at(binary, address, calls) : 0; i-- > 0;) {
        struct frame inlined = {callee_of(holder, calls[i]), place.file, place.line};
        g_array_append_val(frames, inlined);
        place = line_in_attributes(calls[i], DW_AT_call_file, DW_AT_call_line);
    }
    struct frame outermost = {holder, place.file, place.line};
    return g_array_append_val(frames, outermost);
}

struct frame function_beginning(const struct function *function)
{
    g_autoptr(GArray) frames = frames_at(function, function->start);
    struct frame beginning = g_array_index(frames, struct frame, frames->len - 1);
    return beginning.file
               ? beginning
               : (struct frame){function, function->declaration.file, function->declaration.line};
}

/* gcc nests the members of a lambda deep in their unit, and declares no line for them. */
static bool find_declaring_entry(const struct function *function, Dwarf_Die *entry)
{
    const char *symbol = function->symbol;
    if (!g_str_has_prefix(symbol, "_ZZ") || !(strstr(symbol, "ENKUl") || strstr(symbol, "ENUl")))
        return function_entry_at(function->binary, function->start, ALL_FUNCTIONS, entry);
    Dwarf_Die *unit = unit_at(function->binary, function->start);
    Dwarf_Attribute attribute;
    const char *compiler =
        unit ? dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute)) : NULL;
    return !(compiler && g_str_has_prefix(compiler, "GNU C++")) &&
           function_entry_at(function->binary, function->start, OUTER_FUNCTIONS, entry);
}

struct frame function_declaration(const struct function *function)
{
    if (!function->declaration.file && function->binary) {
        Dwarf_Die entry;
        struct source_line declared = {0};
        if (find_declaring_entry(function, &entry))
            declared = declaration_of(&entry);
        /* Assembly, and what a compiler has made up, have lines alone. */
        function_declare(function, declared.file
                                       ? declared
                                       : line_in_view(function->binary, function->start, 0));
    }
    return (struct frame){function, function->declaration.file, function->declaration.line};
}
