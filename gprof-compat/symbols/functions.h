/* Which function an address is in. One function is one pointer. */
#ifndef SYMBOLS_FUNCTIONS_H
#define SYMBOLS_FUNCTIONS_H

#include "symbols/binary.h"

struct function {
    const char *symbol; /* as the linker has it */
    const char *module;
    const char *unit;      /* the source file, if the module has several functions of this name */
    struct binary *binary; /* NULL if the function has no code of its own that we can find */
    uint64_t start;
    bool is_global;
    bool is_anonymous; /* in a stripped binary; its symbol is made of module and address */
};

/* Of struct function, by address. Each reaches to the next, and all code is in one. They are
 * copies, which the caller frees. */
GArray *binary_functions(struct binary *binary);

/* NULL if the address is not in code. */
const struct function *binary_function_at(struct binary *binary, uint64_t address);

/* For inlined code: the function of this name that has a symbol, or else one that has none. */
const struct function *binary_function_named(struct binary *binary, const char *symbol);

/* A function known only by name. */
const struct function *function_without_code(const char *module, const char *symbol);

#endif
