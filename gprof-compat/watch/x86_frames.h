/* What x86-64 code tells of a frame whose rbp is not known. The kernel does not show that register,
 * and frames of -pg and -O0 code hang on it.
 *
 *      | return address |
 *      | caller's rbp   | <- rbp
 *      | ...            |    the prologue tells this size, unless the function has used alloca
 *      |                | <- rsp
 */
#ifndef WATCH_X86_FRAMES_H
#define WATCH_X86_FRAMES_H

#include "watch/address_space.h"

enum { X86_64_RBP = 6, X86_64_RSP = 7, X86_64_WORD = 8 };

struct frame_shape {
    struct code_place function; /* its address is 0 if that is not known */
    uintptr_t least_size;       /* from rsp to rbp */
    bool is_fixed;
};

/* For a place in a binary. It lives until exit. */
const struct frame_shape *frame_shape_at(struct code_place place);

/* How well a supposed return address explains a frame of the function; best first. */
enum call_fit { CALLS_IT, MAY_CALL_IT, CALLS_ANOTHER, NO_CALL };

enum call_fit fit_of_return(struct address_space *space, uintptr_t address,
                            struct code_place function);

/* makecontext has a fiber return to the very start of a function that has no caller. */
bool is_fiber_end(struct address_space *space, uintptr_t address);

#endif
