/* The ways out of a function. */
#ifndef TAIL_CALLS_EXITS_H
#define TAIL_CALLS_EXITS_H

#include "tail_calls/code.h"

struct jump {
    const struct function *from;
    uint64_t address;
    struct target target;
};

/* Only x86 code is read whole. Elsewhere, direct jumps are found and the rest is assumed. */
struct exits {
    const struct function *function;
    GArray *jumps; /* of struct jump: the first to each target */
    bool may_return;
    GArray *loops; /* NULL if any part may be in one */
};

/* The function must have a binary. The result lasts until exit. */
const struct exits *exits_of(const struct function *function);

/* Whether the instruction can run more than once in one call of the function. */
bool may_repeat(const struct function *function, uint64_t address);

#endif
