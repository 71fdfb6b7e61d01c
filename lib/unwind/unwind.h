/* Walks a stack, by unwind data where there is some. Bounded, lock-free and async-signal-safe: it
 * never allocates with malloc, changes errno or faults, whatever the stack and the data hold. */
#ifndef GMON2_UNWIND_H
#define GMON2_UNWIND_H

#include "epilogue.h"
#include "frame.h"
#include "memory.h"
#include "rules.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One thread's working memory, all zero at first. It serves one walk at a time. */
struct unwinder {
    struct checked_memory memory;
    struct frame frames[2];     /* a callee and its caller, by turns */
    uintptr_t return_slot;      /* for a visitor: where the stack holds its frame's PC, or 0 */
    uintptr_t address_of_rules; /* of the workspace's current ones, or 0 */
    uintptr_t chain_end;        /* the frame pointers have been seen to lead to this slot */
    struct rules_workspace workspace;
    struct epilogue_search search;
};

enum { UNWIND_MAX_FRAMES = 1 << 20 };

enum unwind_end {
    UNWIND_OUTERMOST, /* the last frame of the stack was visited */
    UNWIND_STOPPED,   /* the visitor asked for no more */
    UNWIND_LOST,      /* data was missing or bad, or a limit was reached */
};

/* Called for each frame, innermost first; returns whether to go on. The address lies within the
 * frame's current instruction: the return address less one if it made a call, else the PC.
 * STACK_GUESSED comes before a frame that may be the wrong one. */
typedef bool unwind_visitor(void *closure, uintptr_t address);

/* Walks from the third argument of an SA_SIGINFO handler. The first frame is always visited. */
enum unwind_end unwind_from_signal(struct unwinder *unwinder, const void *signal_context,
                                   unwind_visitor *visit, void *closure);

/* Once at start-up, after loader_prepare and before any walk. */
void unwind_prepare(void);

/* Whether the address lies in one of the executable's PLT stubs. */
bool unwind_in_executable_plt(uintptr_t address);

/* Whether one of the executable's functions starts at this address. Called for every arc. */
bool unwind_function_starts_at(uintptr_t address);

/* To be called after a library was unloaded: what was learnt about addresses may be wrong now. */
void unwind_forget_code(void);

#endif
