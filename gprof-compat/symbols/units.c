#include "symbols/units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/intern.h"
#include "support/messages.h"
#include "support/order.h"
#include "symbols/debug_files.h"

/* Damaged DWARF can nest without end. */
enum { MAX_NESTING = 256 };

/* Code that an entry describes. */
struct range {
    Dwarf_Addr start, end;
    Dwarf_Die entry;
};

struct unit {
    GArray *functions[SEARCH_COUNT]; /* of struct range */
};

struct units {
    GArray *ranges;
    GHashTable *by_cu; /* of struct unit */
    bool has_told_of_split_file;
};

static void add_ranges(GArray *ranges, const struct binary *binary, Dwarf_Die entry)
{
    struct range range = {.entry = entry};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &range.start, &range.end)) > 0;) {
        /* Linkers give discarded code a place outside all sections. */
        if (range.start < range.end && code_section_at(binary->file, range.start))
            g_array_append_val(ranges, range);
    }
}

static int compare_starts(const void *first, const void *second)
{
    const struct range *a = first, *b = second;
    return ORDER(a->start, b->start);
}

/* Every unit that had a copy of a C++ inline function may claim the one that was kept, which is the
 * first unit's. */
static void sort_ranges(GArray *ranges)
{
    g_array_sort(ranges, compare_starts);
    struct range *all = (struct range *)ranges->data;
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        if (!kept || all[i].end > all[kept - 1].end)
            all[kept++] = all[i];
    }
    g_array_set_size(ranges, kept);
}

static Dwarf_Die *entry_at(const GArray *ranges, uint64_t address)
{
    struct range *all = (struct range *)ranges->data;
    size_t low = 0, high = ranges->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < ranges->len && all[low].start <= address ? &all[low].entry : NULL;
}

/* It keeps a mapping and no descriptor: a profile may have thousands of binaries. */
static Dwarf *open_dwarf(const char *path)
{
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0)
        return NULL;
    Dwarf *dwarf = dwarf_begin(descriptor, DWARF_C_READ);
    if (dwarf)
        elf_cntl(dwarf_getelf(dwarf), ELF_C_FDREAD);
    close(descriptor);
    return dwarf;
}

static Dwarf *open_with_build_id(const char *path, const void *build_id, ssize_t size)
{
    Dwarf *dwarf = open_dwarf(path);
    const void *own;
    if (dwarf && dwelf_elf_gnu_build_id(dwarf_getelf(dwarf), &own) == size &&
        memcmp(own, build_id, size) == 0)
        return dwarf;
    dwarf_end(dwarf);
    return NULL;
}

/* dwz moves what binaries have in common to a file of its own. libdw would take any file of that
 * name, whatever its build ID, and so read names from the wrong places. */
static bool attach_shared_file(Dwarf *dwarf, const char *path)
{
    const char *name;
    const void *build_id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &build_id);
    if (size <= 0)
        return true;
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *directory = g_path_get_dirname(real ? real : path);
    g_autofree char *named = g_canonicalize_filename(name, directory);
    Dwarf *shared = open_with_build_id(named, build_id, size);
    if (!shared) {
        g_autofree char *found = debug_file_with_build_id(build_id, size);
        shared = open_with_build_id(found, build_id, size);
    }
    if (shared)
        dwarf_setalt(dwarf, shared);
    else
        note("warning: %s has no lines without %s, which is missing or of another build", path,
             named);
    return shared;
}

/* libdw's own lookup needs .debug_aranges, which clang does not write. */
static struct units *units_of(struct binary *binary)
{
    if (binary->units)
        return binary->units;
    struct units *units = binary->units = g_new0(struct units, 1);
    units->ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
    units->by_cu = g_hash_table_new(NULL, NULL);
    const char *path = bfd_get_filename(binary_debug(binary));
    Dwarf *dwarf = open_dwarf(path);
    if (!dwarf || !attach_shared_file(dwarf, path))
        return units;
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;)
        add_ranges(units->ranges, binary, unit);
    sort_ranges(units->ranges);
    return units;
}

Dwarf_Die *unit_at(struct binary *binary, uint64_t address)
{
    return entry_at(units_of(binary)->ranges, address);
}

// NOLINTNEXTLINE(misc-no-recursion): entries are a tree, and the depth is bounded
static void add_functions(GArray *ranges, const struct binary *binary, Dwarf_Die *parent,
                          enum search search, unsigned depth)
{
    Dwarf_Die entry;
    if (depth == MAX_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    do {
        int tag = dwarf_tag(&entry);
        /* Most are declarations, and asking for their ranges is slow. */
        if (tag == DW_TAG_subprogram &&
            (dwarf_hasattr(&entry, DW_AT_low_pc) || dwarf_hasattr(&entry, DW_AT_ranges)))
            add_ranges(ranges, binary, entry);
        if (search == ALL_FUNCTIONS || tag == DW_TAG_namespace || tag == DW_TAG_module)
            add_functions(ranges, binary, &entry, search, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* With split DWARF, the binary has only a unit's lines, and its entries are in a .dwo file. */
static Dwarf_Die unit_with_entries(struct binary *binary, Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Die split = {0};
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton)
        return *unit;
    if (split.cu)
        return split;
    if (!binary->units->has_told_of_split_file)
        note("warning: .dwo files of %s are missing, so inlined functions are not shown",
             binary->path);
    binary->units->has_told_of_split_file = true;
    return *unit;
}

bool function_entry_at(struct binary *binary, uint64_t address, enum search widest,
                       Dwarf_Die *entry)
{
    Dwarf_Die *unit_entry = unit_at(binary, address);
    if (!unit_entry)
        return false;
    struct unit *unit = g_hash_table_lookup(binary->units->by_cu, unit_entry->cu);
    if (!unit)
        g_hash_table_insert(binary->units->by_cu, unit_entry->cu, unit = g_new0(struct unit, 1));
    for (enum search search = 0; search <= widest; search++) {
        GArray **functions = &unit->functions[search];
        if (!*functions) {
            Dwarf_Die root = unit_with_entries(binary, unit_entry);
            *functions = g_array_new(FALSE, FALSE, sizeof(struct range));
            add_functions(*functions, binary, &root, search, 0);
            sort_ranges(*functions);
        }
        const Dwarf_Die *found = entry_at(*functions, address);
        if (found) {
            *entry = *found;
            return true;
        }
    }
    return false;
}

const char *unit_source_path(Dwarf_Die *unit, const char *name)
{
    static GHashTable *paths; /* by the address of libdw's string */
    if (!name)
        return NULL;
    if (!paths)
        paths = g_hash_table_new(NULL, NULL);
    const char *path = g_hash_table_lookup(paths, name);
    if (path)
        return path;
    Dwarf_Attribute attribute;
    const char *directory =
        dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    /* libdw has already joined the names of files in that directory itself. */
    bool is_joined = g_path_is_absolute(name) || !directory ||
                     (g_str_has_prefix(name, directory) && name[strlen(directory)] == '/');
    g_autofree char *joined = is_joined ? g_strdup(name) : g_strconcat(directory, "/", name, NULL);
    path = intern(joined);
    g_hash_table_insert(paths, (char *)name, (char *)path);
    return path;
}
