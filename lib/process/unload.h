/* Parks what was recorded in a library that dlclose unloads. */
#ifndef GMON2_UNLOAD_H
#define GMON2_UNLOAD_H

#include <stdint.h>

/* Around dlclose, which a destructor may call again. */
void unload_begin(void);
void unload_end(void);

/* The library at this address has called __cxa_finalize. */
void unload_note_finalized(uintptr_t library);

#endif
