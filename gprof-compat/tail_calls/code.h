/* A binary's machine code, and where its calls and jumps lead. */
#ifndef TAIL_CALLS_CODE_H
#define TAIL_CALLS_CODE_H

#include "symbols/instructions.h"
#include "symbols/symbolizer.h"

/* At most one is set. With neither, only the running program knew. */
struct target {
    const struct function *function;
    const char *import; /* a symbol that the loader binds */
};

/* The bytes from an address to the end of its section; NULL if it is not code. */
const uint8_t *code_at(struct binary *binary, uint64_t address, size_t *size);

/* With zeros beyond the end, so that a decoder may read its fill. */
static inline const uint8_t *padded_code(const uint8_t *code, size_t size,
                                         uint8_t room[LONGEST_CALL])
{
    return size >= LONGEST_CALL ? code : memcpy(memset(room, 0, LONGEST_CALL), code, size);
}

/* Adds to `targets` the known target of each call that returns to an address from first to last.
 * Returns whether there may be a call with an unknown one. */
bool find_called(struct binary *binary, uint64_t first, uint64_t last, GArray *targets);

/* What is entered at a function's start or stub, or through a slot of the GOT. */
struct target target_at(struct binary *binary, uint64_t address);

/* The target's function, which is first sought in the binary `near`. NULL if it is unknown. */
const struct function *target_function(struct symbolizer *symbolizer, struct target target,
                                       struct binary *near);

/* Code that a linker or compiler puts between a call and the function that the source names. */
bool is_glue(const struct function *function);

/* False only if the binary has no pointer to the function, and no instruction makes one. */
bool address_may_be_taken(const struct function *function);

/* The profile's location for a link-time address; NULL if no mapping holds it. */
const struct location *location_in(struct symbolizer *symbolizer, struct binary *binary,
                                   uint64_t address);

#endif
