/* Reads .ARM.exidx, the unwind data of the ARM exception handling ABI. It describes a function
 * only between its prologue and its epilogue. */
#ifndef GMON2_ARM_EXIDX_H
#define GMON2_ARM_EXIDX_H

#include "unwind/memory.h"
#include "unwind/rules.h"
#include "unwind/sections.h"

bool exidx_rules(struct checked_memory *memory, struct address_span table, uintptr_t address,
                 struct frame_rules *rules);

#endif
