/* The registers of the frame that a walk has reached. */
#ifndef GMON2_UNWIND_FRAME_H
#define GMON2_UNWIND_FRAME_H

#include "memory.h"
#include "port.h"

/* How a walk came to a frame. */
enum frame_trust {
    FRAME_CERTAIN,  /* by a signal context or by unwind data */
    FRAME_INFERRED, /* by other means, so that the next step is checked too */
    FRAME_SP_ROUGH, /* the same, and the true SP may lie higher */
};

/* A saved register is read only when needed. Few ever are, and valgrind would object to those that
 * the program never initialised. The PC and the SP always hold values. */
struct frame {
    uintptr_t registers[ARCH_REGISTER_COUNT];
    uint64_t known;
    uint64_t saved;         /* these hold the address of the value */
    uintptr_t return_slot;  /* where the PC was read from, or 0 */
    uint16_t vector_length; /* the value of ARCH_VECTOR_LENGTH_REGISTER, or 0 */
    uint8_t mode;           /* ARCH_MODE_BIT or 0 */
    uint8_t trust;
    bool interrupted; /* the PC is the next instruction to run, not a return address */
};

/* By words: the runtime's memcpy is slow. */
static inline void frame_copy(struct frame *to, const struct frame *from)
{
    typedef uintptr_t __attribute__((may_alias)) word;
    for (size_t i = 0; i < sizeof *to / sizeof(word); i++)
        ((word *)to)[i] = ((const word *)from)[i];
}

static inline bool frame_register(const struct frame *frame, struct checked_memory *memory,
                                  uint64_t number, uintptr_t *value)
{
    if (number >= ARCH_REGISTER_COUNT || !(frame->known & register_bit(number)))
        return false;
    *value = frame->registers[number];
    return !(frame->saved & register_bit(number)) || checked_word(memory, *value, value);
}

static inline void frame_set_register(struct frame *frame, unsigned number, uintptr_t value)
{
    if (number >= ARCH_REGISTER_COUNT)
        return;
    frame->registers[number] = value;
    frame->known |= register_bit(number);
    frame->saved &= ~register_bit(number);
}

/* Makes it the frame of a caller, which waits at this return address. */
static inline void frame_return_to(struct frame *frame, uintptr_t address)
{
    frame_set_register(frame, ARCH_PC_REGISTER,
                       arch_return_address(address & ~(uintptr_t)ARCH_MODE_BIT));
    frame->mode = address & ARCH_MODE_BIT;
    frame->interrupted = false;
}

/* An address within the frame's current instruction. */
static inline uintptr_t frame_address(const struct frame *frame)
{
    return frame->registers[ARCH_PC_REGISTER] - !frame->interrupted;
}

#endif
