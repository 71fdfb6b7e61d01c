/* Which function an address is in. One function is one pointer. */
#ifndef SYMBOLS_FUNCTIONS_H
#define SYMBOLS_FUNCTIONS_H

#include "symbols/binary.h"

#define TWIN_SEPARATOR " | "

struct function {
    const char *symbol; /* as the linker has it */
    const char *module;
    const char *unit;  /* the source file, if the module has several functions of this name */
    const char *twins; /* other functions' symbols for the same code, joined; or NULL */
    struct source_line declaration; /* read it with function_declaration */
    struct binary *binary; /* NULL if the function has no code of its own that we can find */
    uint64_t start;
    struct source_line lambda; /* of one whose code it holds, if a profile has stored that */
    bool is_global;
    bool is_ada;       /* such symbols look like C's, but are encoded */
    bool is_anonymous; /* in a stripped binary; its symbol is made of module and address */
};

/* Of struct function, by address. Each reaches to the next, and all code is in one. They are
 * copies, which the caller frees. */
GArray *binary_functions(struct binary *binary);

/* NULL if the address is not in code. */
const struct function *binary_function_at(struct binary *binary, uint64_t address);

/* For a look over a function's code, from its start: the next address to look at, or 0 at the end.
 * The steps grow, so that even a large function takes only some hundreds. */
uint64_t function_next_probe(const struct function *function, uint64_t address);

/* NULL unless just one function has this symbol. */
const struct function *binary_function_named(struct binary *binary, const char *symbol);

/* A function known only by name. */
const struct function *function_without_code(const char *module, const char *symbol);

/* The function without code that fits a description. Namesakes are told apart by declaration. */
const struct function *function_like(struct function description);

/* True also if one is unknown. */
bool declarations_may_agree(struct source_line a, struct source_line b);

/* Gives a function its declaration, unless it has one. */
void function_declare(const struct function *function, struct source_line declaration);

#endif
