/* Finds the module of an address without the loader's lock. */
#ifndef GMON2_UNWIND_MODULES_H
#define GMON2_UNWIND_MODULES_H

#include "index.h"

bool module_index_for(struct checked_memory *memory, uintptr_t address, struct frame_index *index);

#endif
