#ifndef GMON2_UNWIND_EXPRESSION_H
#define GMON2_UNWIND_EXPRESSION_H

#include "frame.h"

/* Evaluates the DWARF expression whose length is stored at `address`. Its stack starts with *cfa,
 * or empty if that is NULL. */
bool frame_expression_evaluate(const struct frame *frame, struct checked_memory *memory,
                               uintptr_t address, const uintptr_t *cfa, uintptr_t *result);

#endif
