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
    bfd *debug; /* where symbols and DWARF are: the debug file, or the same as file */

    /* Loaded on first use. */
    asymbol **symbols, **dynamic_symbols;
    struct function_table *functions;
    GArray *unit_ranges;
};

struct binary *binary_open(const char *path, GError **error);

/* The full symbol table, which is empty in a stripped binary. It ends with NULL. */
asymbol **binary_symbols(struct binary *binary);

/* Likewise, what it exports and imports. */
asymbol **binary_dynamic_symbols(struct binary *binary);

/* The executable section of file that holds the address, or NULL. */
asection *code_section_at(bfd *file, uint64_t address);

/* The address of the code at a place in the file; 0 if that is not code. */
uint64_t binary_address_of_offset(const struct binary *binary, uint64_t file_offset);

bool binary_read_code(const struct binary *binary, uint64_t address, void *bytes, size_t size);

#endif
