/* One row of a binary's call frame table, in a form that is quick to follow. */
#ifndef WATCH_UNWIND_RULES_H
#define WATCH_UNWIND_RULES_H

#include "watch/code_file.h"

/* DWARF's register numbers up to here are followed. The CFA is the caller's stack pointer. */
enum { FOLLOWED_REGISTERS = 32, BASE_CFA = FOLLOWED_REGISTERS, BASE_UNKNOWN };

/* base + offset, and then that many loads from memory. */
struct unwind_value {
    uint8_t base, loads;
    int32_t offset;
};

struct unwind_rules {
    uintptr_t start; /* of the row */
    struct unwind_value cfa;
    uint8_t return_register;
    bool is_outermost, is_signal_frame;
    size_t saved_count;
    struct saved_register {
        uint8_t number;
        struct unwind_value value;
    } saved[];
};

/* NULL if the binary has none for this address. They live until exit. */
const struct unwind_rules *unwind_rules_at(struct code_file *file, uintptr_t address);

#endif
