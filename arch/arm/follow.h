#ifndef GMON2_ARM_FOLLOW_H
#define GMON2_ARM_FOLLOW_H

#include "unwind/memory.h"

/* The size of `push {lr}; bl` if that starts at the address, else 0. It is how -pg code calls its
 * hook, which pops the word. Other calls keep the stack aligned to two words. */
unsigned hook_call_size(struct checked_memory *memory, uintptr_t address, bool is_thumb);

#endif
