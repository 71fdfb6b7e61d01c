/* The source file of a line, from libdw. In DWARF 5, libbfd 2.40 begins each sequence of lines in
 * the compiled file, not in the table's file 1, which may be a header. */
#ifndef SYMBOLS_SOURCE_FILES_H
#define SYMBOLS_SOURCE_FILES_H

#include "symbols/binary.h"

/* Takes the file and line that libbfd gives for the address. The result lasts until exit. */
const char *true_source_file(struct binary *binary, uint64_t address, const char *file,
                             unsigned line);

#endif
