/* An executable or library on disk, with its separate debug file if it has one. Addresses are
 * link-time ones. A binary stays open until exit. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include <bfd.h>

#include "model/profile.h"

struct binary {
    const char *path, *module; /* the module is the file's name */
    const char *build_id;      /* in hex, interned; empty if there is none */
    struct gmon_layout layout;
    unsigned machine; /* EM_... */
    int64_t changed_s;
    bfd *file;
    GArray *code_segments;

    /* Loaded on first use. */
    bfd *debug_file;
    asymbol **symbols, **dynamic_symbols;
    struct function_table *functions;
    struct units *units;
};

struct binary *binary_open(const char *path, GError **error);

/* Only for one that nothing has been loaded from. */
void binary_close(struct binary *binary);

/* Where symbols and DWARF are: the debug file, or else the binary itself. */
bfd *binary_debug(struct binary *binary);

/* Whether it has not been stripped of them. */
bool binary_has_own_symbols(const struct binary *binary);

/* What a profile has in place of the build ID of a binary without one. Interned. */
const char *binary_layout_id(const struct binary *binary);

/* The full symbol table, which is empty in a stripped binary. It ends with NULL. */
asymbol **binary_symbols(struct binary *binary);

/* Likewise, what it exports and imports. */
asymbol **binary_dynamic_symbols(struct binary *binary);

/* The executable section of file that holds the address, or NULL. */
asection *code_section_at(bfd *file, uint64_t address);

/* From the lowest address of code to just past the highest. */
struct code_extent {
    uint64_t start, end;
};
struct code_extent binary_code_extent(const struct binary *binary);

/* 0 if there is no code at that place in the file. */
uint64_t binary_address_of_offset(const struct binary *binary, uint64_t file_offset);

/* The address that lies at a distance from the start of a mapping; 0 if that is not code. */
uint64_t binary_address_in_mapping(const struct binary *binary, const struct mapping *mapping,
                                   uint64_t distance);

bool binary_read_code(const struct binary *binary, uint64_t address, void *bytes, size_t size);

#endif
