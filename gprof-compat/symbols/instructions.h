/* The little that coverage and tail calls need to know of each processor's machine code. */
#ifndef SYMBOLS_INSTRUCTIONS_H
#define SYMBOLS_INSTRUCTIONS_H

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
    /* Likewise, for the direct jumps that can leave a function. NULL where Zydis reads the code. */
    bool (*decode_jump)(const uint8_t *code, struct call *jump);
    const char *nop;
    unsigned nop_size, longest_jump;
};

/* Whether the bytes may be a call through a pointer, of up to LONGEST_CALL bytes. */
bool may_call_through_pointer(unsigned machine, const uint8_t *code);

/* By ELF machine; NULL if it is unknown. */
const struct instruction_set *instruction_set_of(unsigned machine);

#endif
