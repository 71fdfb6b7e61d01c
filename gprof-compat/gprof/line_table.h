/* The least DWARF that gives gprof -l and -A a source line for each of a row of equal slots. */
#ifndef GPROF_LINE_TABLE_H
#define GPROF_LINE_TABLE_H

#include "gprof/elf_writer.h"
#include "symbols/lines.h"

enum { FIRST_SLOT_ADDRESS = 0x1000, SLOT_SIZE = 2 };

/* lines: a struct frame for each slot. */
void elf_add_line_table(struct elf_writer *writer, struct gmon_layout layout, const GArray *lines);

#endif
