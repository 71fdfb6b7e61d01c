/* Where distributions keep what was stripped from a binary: libdwfl looks by build ID and debuglink
 * beside the binary and in the debug directories, and asks the servers of DEBUGINFOD_URLS. Paths
 * are the caller's to free, and NULL if nothing was found. */
#ifndef SYMBOLS_DEBUG_FILES_H
#define SYMBOLS_DEBUG_FILES_H

#include "symbols/binary.h"

/* Searched before $GMON2_DEBUG_DIR and /usr/lib/debug. */
void debug_files_add_directory(const char *directory);

char *debug_file_of(const struct binary *binary);
char *debug_file_with_build_id(const uint8_t *build_id, size_t size);
char *binary_with_build_id(const char *hex);

struct function_symbol {
    uint64_t address, size;
    const char *name;
    bool is_global, is_resolver; /* of an IFUNC */
};

/* Of struct function_symbol, in no order and with aliases: from the full table, the debug file's,
 * or else the exported ones and those of .gnu_debugdata. The caller frees it. The names are put
 * in `names`, or interned if that is NULL. */
GArray *function_symbols_of(const char *path, GStringChunk *names);

#endif
