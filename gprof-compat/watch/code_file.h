/* A binary that watched processes have loaded. Addresses here are link-time ones. */
#ifndef WATCH_CODE_FILE_H
#define WATCH_CODE_FILE_H

#include <elfutils/libdw.h>

#include "watch/proc_files.h"

/* Enough for the ELF header, the program headers and, as a rule, the build ID. */
enum { CODE_FILE_HEAD = 1024 };

struct code_file {
    char *path, *build_id;
    uint8_t head[CODE_FILE_HEAD];
    unsigned machine;
    uintptr_t head_address;
    uintptr_t code_start, code_end, code_file_offset;
    uintptr_t runtime_view; /* of libgmon2's struct outside_view; 0 if it has none */

    Elf *elf;
    Dwarf_CFI *unwind_data;           /* may be NULL */
    GHashTable *rules, *frame_shapes; /* by address: what has been worked out so far */
};

/* The binary whose start is mapped at `base`. NULL if that is no ELF file of this word size. Each
 * is opened once, and lives until exit. */
struct code_file *code_file_at(struct task_id task, uintptr_t base, const char *path);

/* The instructions from start to end as the linker left them; NULL if they are not all there. */
const uint8_t *code_file_bytes(const struct code_file *file, uintptr_t start, uintptr_t end);

#endif
