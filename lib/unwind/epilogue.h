/* Rules for code without unwind data. Its instructions are followed from the PC to one of the
 * function's exits, and show on the way how it leaves its frame. */
#ifndef GMON2_UNWIND_EPILOGUE_H
#define GMON2_UNWIND_EPILOGUE_H

#include "frame.h"
#include "path.h"
#include "rules.h"

/* The search, unless the port names a function of its own. */
bool arch_infer_rules(const struct frame *frame, struct checked_memory *memory,
                      struct frame_rules *rules);

/* The search in two steps, for a port that knows more about the start. */
struct path epilogue_start(const struct frame *frame, struct checked_memory *memory);
bool epilogue_search(struct path *path, struct checked_memory *memory, struct frame_rules *rules);

/* For a function that shows no exit: follows its prologue instead, from a start that the port has
 * found. */
bool prologue_rules(const struct frame *frame, uintptr_t start, struct checked_memory *memory,
                    struct frame_rules *rules);

#endif
