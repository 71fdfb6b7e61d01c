/* Finds the module of an address without the loader's lock. */
#ifndef GMON2_UNWIND_MODULES_H
#define GMON2_UNWIND_MODULES_H

#include "index.h"
#include "sections.h"

bool module_index_for(struct checked_memory *memory, uintptr_t address, struct frame_index *index);

/* Whether the address is in the executable's code or in a library. */
bool module_holds(uintptr_t address);

/* The same, but not for a library's data. */
bool module_holds_code(struct checked_memory *memory, uintptr_t address);

/* The segment of this type in the module whose code holds the address. Empty if there is none. */
struct address_span module_segment(struct checked_memory *memory, uintptr_t address, unsigned type);

/* Tells apart libraries that come to one address in turn, unless they are laid out alike. glibc
 * unloads its own, such as iconv's, without a call of dlclose. Generated code goes by its bytes. */
uint32_t module_fingerprint(struct checked_memory *memory, uintptr_t address);

#endif
