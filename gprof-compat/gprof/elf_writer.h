/* Writes the ELF files that stand in for the user's binary when gprof runs. Failure is fatal. */
#ifndef GPROF_ELF_WRITER_H
#define GPROF_ELF_WRITER_H

#include "symbols/binary.h"

/* The file is for the same target as model, or with NULL, for this machine. */
struct elf_writer *elf_writer_new(const char *path, const struct binary *model);

/* The writer takes contents over, and frees it with g_free. With NULL, the section has none. */
void elf_add_code(struct elf_writer *writer, const char *name, uint64_t address, void *contents,
                  uint64_t size);
void elf_add_debug_data(struct elf_writer *writer, const char *name, void *contents, uint64_t size);

/* The address must be in code that has been added, and the name must last until the finish. */
void elf_add_function(struct elf_writer *writer, const char *name, uint64_t address, bool global);

void elf_writer_finish(struct elf_writer *writer);

#endif
