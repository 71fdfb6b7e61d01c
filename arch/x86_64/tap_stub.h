/* The stubs of a tap. Each counts, runs a copy of the instructions that the tap has replaced,
 * and jumps back. Those that return bool fail if an operand is out of reach from their address. */
#ifndef GMON2_TAP_STUB_H
#define GMON2_TAP_STUB_H

#include "os/compiler.h"
#include "patch/taps.h"
#include "stub.h"

/* Counts any caller, through the hook. It must start a granule, and its code starts at the next. */
bool stub_for_tap(struct stub *stub, const struct tap *tap);

/* Counts one caller in a slot. With a caller of 0, it is for that caller's call site. */
bool stub_for_caller(struct stub *stub, unsigned slot, uintptr_t caller, const struct tap *tap);

/* An exit's sites lead to one jump, so that one change turns them all. */
void stub_for_door(struct stub *stub, const struct tap *exit);

static inline uintptr_t tap_door(const struct tap *exit)
{
    return exit->jump_end - JUMP_SIZE;
}

/* Whether the address, which may be any, starts a stub for a call site of the tap. */
bool stub_is_of_tap(uintptr_t address, const struct tap *tap);

#endif
