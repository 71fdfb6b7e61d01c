/* For targets where one hook has two conventions. gcc passes the caller as an argument and may keep
 * no frame pointer. clang keeps one, and leaves junk in the argument register.
 *
 * A hit path probes for the argument first, and then for the frame's return address. The second
 * kind of arc has FRAME_ARC_MARK added to its callee, so junk of either kind matches nothing. Only
 * a miss has to find out which is true, and reads the callee's prologue for that. */
#ifndef GMON2_GENERIC_CONVENTIONS_H
#define GMON2_GENERIC_CONVENTIONS_H

#define FRAME_ARC_MARK 1

/* What may be no frame pointer is followed only within the page of the SP. */
#define SMALLEST_PAGE 4096

#ifndef __ASSEMBLER__

#include <stdint.h>

struct prologue_step {
    enum {
        STEP_OTHER,
        STEP_SAVES_RETURN_ADDRESS,
        STEP_COPIES_RETURN_ADDRESS,
        STEP_SETS_FRAME_POINTER,
        STEP_ENDS_SEARCH,
    } kind;
    /* Bytes from the SP to where the return address goes, or where the frame should have it. */
    long slot;
};

/* The port's. The address is a multiple of ARCH_INSTRUCTION_ALIGNMENT. */
struct prologue_step arch_decode_prologue(uintptr_t address);

/* Finds the caller, and goes on to hook_missed. */
void hook_missed_either_way(uintptr_t argument, uintptr_t callee, const uintptr_t *frame_slot);

#endif
#endif
