/* The port's registers.h, with defaults for what it leaves out. */
#ifndef GMON2_UNWIND_PORT_H
#define GMON2_UNWIND_PORT_H

#include "registers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_REGISTER = ARCH_REGISTER_COUNT };

/* Where the walk keeps the register that DWARF gives this number, or NO_REGISTER. */
#ifndef arch_register_index
static inline unsigned arch_register_index(uint64_t number)
{
    return number < ARCH_REGISTER_COUNT ? number : NO_REGISTER;
}
#endif

/* The bytes by which the CFA of .eh_frame lies above the caller's SP. */
#ifndef ARCH_CFA_ABOVE_SP
#define ARCH_CFA_ABOVE_SP 0
#endif

#ifndef ARCH_READS_EH_FRAME
#define ARCH_READS_EH_FRAME 1
#endif

#ifndef ARCH_HAS_EH_FRAME_BY_DEFAULT
#define ARCH_HAS_EH_FRAME_BY_DEFAULT 1
#endif

/* The DWARF number that stands for the length of the vectors, where frames depend on that. */
#ifndef ARCH_VECTOR_LENGTH_REGISTER
#define ARCH_VECTOR_LENGTH_REGISTER UINT64_MAX
#define arch_vector_length(context) 0
#endif

/* With two instruction sets: the bit of a return address that tells them apart, and the flag of
 * the status register that does so for interrupted code. */
#ifndef ARCH_MODE_BIT
#define ARCH_MODE_BIT 0
#define ARCH_MODE_FLAG 0
#define ARCH_STATUS_REGISTER NO_REGISTER
#endif

/* The frame pointer, and the bytes from where it points to the frame's record: the caller's frame
 * pointer, followed by the return address. */
#ifndef ARCH_FP_REGISTER
#define ARCH_FP_REGISTER NO_REGISTER
#endif
#ifndef ARCH_FP_TO_RECORD
#define ARCH_FP_TO_RECORD 0
#endif

/* Not 0 where the SP points to the caller's SP: the bytes from there to the return address. */
#ifndef ARCH_BACK_CHAIN_TO_RETURN
#define ARCH_BACK_CHAIN_TO_RETURN 0
#endif

/* The followed register in which a large frame's size is put together. */
#ifndef ARCH_FRAME_SIZE_REGISTER
#define ARCH_FRAME_SIZE_REGISTER NO_REGISTER
#endif

/* Whether a saved return address is the highest word of its frame. */
#ifndef ARCH_RETURN_ENDS_FRAME
#define ARCH_RETURN_ENDS_FRAME 0
#endif

/* Whether the port's follow.c has arch_call_target. */
#ifndef ARCH_KNOWS_CALL_TARGETS
#define ARCH_KNOWS_CALL_TARGETS 0
#endif

/* Where a call ends, given what it left in the return register. */
#ifndef arch_return_address
#define arch_return_address(address) (address)
#endif
#ifndef arch_before_walk
#define arch_before_walk() ((void)0)
#endif
#ifndef arch_plt_pushed
#define arch_plt_pushed(code) ((void)(code), -1)
#endif
#ifndef arch_is_after_clone
#define arch_is_after_clone(code) ((void)(code), false)
#endif
#ifndef arch_is_fiber_end
#define arch_is_fiber_end(code) ((void)(code), false)
#endif

_Static_assert(ARCH_REGISTER_COUNT < 64, "a set of registers is 64 bits, NO_REGISTER's included");

static inline uint64_t register_bit(unsigned number)
{
    return (uint64_t)1 << number;
}

#endif
