#include "symbols/source_files.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/intern.h"
#include "support/order.h"

enum { FIRST_MISREAD_VERSION = 5 };

struct unit_range {
    Dwarf_Addr start, end;
    Dwarf_Die unit;
};

static int compare_starts(const void *first, const void *second)
{
    const struct unit_range *a = first, *b = second;
    return ORDER(a->start, b->start);
}

static int compare_with_range(const void *key, const void *item)
{
    const struct unit_range *range = item;
    uint64_t address = *(const uint64_t *)key;
    return address < range->start ? -1 : address >= range->end;
}

static void add_ranges(GArray *ranges, Dwarf_Die unit)
{
    struct unit_range range = {.unit = unit};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &base, &range.start, &range.end)) > 0;) {
        /* Linkers put discarded code at 0 or 1. */
        if (range.start > 1 && range.start < range.end)
            g_array_append_val(ranges, range);
    }
}

/* libdw's own lookup needs .debug_aranges, which clang does not write. */
static GArray *read_unit_ranges(const char *path)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct unit_range));
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf *dwarf = dwarf_begin(descriptor, DWARF_C_READ);
    Dwarf_CU *next = NULL;
    Dwarf_Half version;
    Dwarf_Die unit;
    while (dwarf_get_units(dwarf, next, &next, &version, NULL, &unit, NULL) == 0) {
        if (version >= FIRST_MISREAD_VERSION)
            add_ranges(ranges, unit);
    }
    if (!ranges->len) {
        dwarf_end(dwarf);
        close(descriptor);
    }
    g_array_sort(ranges, compare_starts);
    return ranges;
}

const char *true_source_file(struct binary *binary, uint64_t address, const char *file,
                             unsigned line)
{
    if (!file || !line)
        return file;
    if (!binary->unit_ranges)
        binary->unit_ranges = read_unit_ranges(bfd_get_filename(binary->debug));
    GArray *ranges = binary->unit_ranges;
    struct unit_range *range = ranges->len ? bsearch(&address, ranges->data, ranges->len,
                                                     sizeof *range, compare_with_range)
                                           : NULL;
    Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit, address) : NULL;
    const char *name = dwarf_linesrc(row, NULL, NULL);
    int row_line;
    if (!name || dwarf_lineno(row, &row_line) != 0 || (unsigned)row_line != line)
        return file;

    /* Spelt as libbfd spells the files of inlined calls. */
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(&range->unit, DW_AT_comp_dir, &attribute));
    if (g_path_is_absolute(name) || !directory)
        return name;
    g_autofree char *path = g_strconcat(directory, "/", name, NULL);
    return intern(path);
}
