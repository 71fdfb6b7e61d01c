/* Finds the module of an address without the loader's lock. */
#ifndef GMON2_UNWIND_MODULES_H
#define GMON2_UNWIND_MODULES_H

#include "index.h"

bool module_index_for(struct checked_memory *memory, uintptr_t address, struct frame_index *index);

/* Tells apart libraries that come to one address in turn, unless they are laid out alike. glibc
 * unloads its own, such as iconv's, without a call of dlclose. */
uint32_t module_fingerprint(uintptr_t address);

#endif
