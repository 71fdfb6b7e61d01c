/* The registers of the frame that a walk has reached. */
#ifndef GMON2_UNWIND_FRAME_H
#define GMON2_UNWIND_FRAME_H

#include "memory.h"
#include "port.h"

/* A saved register is read only when needed. Few ever are, and valgrind would object to those that
 * the program never initialised. The PC and the SP always hold values. */
struct frame {
    uintptr_t registers[ARCH_REGISTER_COUNT];
    uint64_t known;
    uint64_t saved;   /* these hold the address of the value */
    bool interrupted; /* the PC is the next instruction to run, not a return address */
};

static inline bool frame_register(const struct frame *frame, struct checked_memory *memory,
                                  uint64_t number, uintptr_t *value)
{
    if (number >= ARCH_REGISTER_COUNT || !(frame->known & register_bit(number)))
        return false;
    *value = frame->registers[number];
    return !(frame->saved & register_bit(number)) || checked_word(memory, *value, value);
}

/* An address within the frame's current instruction. */
static inline uintptr_t frame_address(const struct frame *frame)
{
    return frame->registers[ARCH_PC_REGISTER] - !frame->interrupted;
}

#endif
