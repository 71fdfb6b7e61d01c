/* Where a binary's functions start, from its symbols, its unwind table and its sections. */
#ifndef SYMBOLS_STARTS_H
#define SYMBOLS_STARTS_H

#include "symbols/binary.h"

/* Of several starts at one address, the one with the lowest rank is kept. */
enum rank { GLOBAL_FUNCTION, LOCAL_FUNCTION, LABEL, UNWIND_ENTRY, SECTION };

struct start {
    uint64_t address;
    const char *symbol; /* NULL for an unwind entry */
    const char *unit;   /* the source file of a local symbol */
    const char *twins;  /* as in struct function */
    enum rank rank;
    bool is_global, is_anonymous;
    bool is_alias; /* a weak or outdated name, not a function of its own */
    bool is_ifunc; /* the code is its resolver, whose own name says less */
};

/* By address, with one at the start of each section of code. Some may lie outside the code. */
struct starts {
    struct start *items;
    size_t count;
    bool has_ada;
};

/* They are apart because the stubs need a second symbol table, and are seldom asked for. */
struct starts starts_of_functions(struct binary *binary);
struct starts starts_of_plt_stubs(struct binary *binary);

#endif
