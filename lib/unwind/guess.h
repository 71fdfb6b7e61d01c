/* Ways to a caller for when no rules lead there. Each only proposes a frame: the walk accepts it if
 * its PC follows a call. */
#ifndef GMON2_UNWIND_GUESS_H
#define GMON2_UNWIND_GUESS_H

#include "frame.h"

enum { GUESS_LEAF, GUESS_FRAME_POINTER, GUESS_FIRST_WORD, GUESS_COUNT = GUESS_FIRST_WORD + 32 };

/* Turns the frame into the guess of this number, the likeliest being 0. False if there is none. */
bool guess_caller(struct frame *frame, struct checked_memory *memory, unsigned number);

/* Whether the instruction before the frame's PC is a call. */
bool frame_follows_call(const struct frame *frame, struct checked_memory *memory);

/* Follows the frame pointers through generated code, to the first return address that follows a
 * call. Returns its place on the stack, or 0. */
uintptr_t next_call_in_chain(const struct frame *frame, struct checked_memory *memory);

/* Whether the SP points to the zero that ends the port's chain of SPs, if it has one. */
bool frame_ends_back_chain(const struct frame *frame, struct checked_memory *memory);

/* Whether the address may lie on the same stack as the SP, in its frame. */
bool is_within_reach(uintptr_t sp, uintptr_t address);

#endif
