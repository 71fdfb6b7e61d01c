/* The little that coverage needs to know of each processor's machine code. */
#ifndef COVERAGE_INSTRUCTIONS_H
#define COVERAGE_INSTRUCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No decoder reads more than this. */
enum { LONGEST_CALL = 8 };

struct call {
    uint64_t address, return_address;
    uint64_t target; /* a function, its stub, or the slot that holds its address */
};

struct instruction_set {
    unsigned machine, alignment;
    /* Takes call->address. Bytes that are not the start of an instruction may decode too. */
    bool (*decode_call)(const uint8_t *code, struct call *call);
    const char *nop;
    unsigned nop_size, longest_jump;
};

/* By ELF machine; NULL if it is unknown. */
const struct instruction_set *instruction_set_of(unsigned machine);

#endif
