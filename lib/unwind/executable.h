/* What is learnt about the executable at start-up. */
#ifndef GMON2_UNWIND_EXECUTABLE_H
#define GMON2_UNWIND_EXECUTABLE_H

#include "index.h"

void executable_learn(void);

/* The executable's index if the address lies in its code, else NULL. */
const struct frame_index *executable_index_for(uintptr_t address);

#endif
