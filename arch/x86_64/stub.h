/* The machine code of the two kinds of counting stub. Neither has a loop or makes a call, and both
 * leave a call to the hook if their slot is empty. */
#ifndef GMON2_STUB_H
#define GMON2_STUB_H

#include "hook_call.h"
#include "unwind/stub_origin.h"

enum {
    STUB_MOST_BYTES = PROLOGUE_MOST_BYTES + 96,
    STUB_MOST_TAILS = 4,
    /* What lies this near to a site is within 2 GiB of any stub for it. */
    STUB_NEIGHBOURHOOD = 1 << 28,
    STUB_REACH = INT32_MAX - STUB_NEIGHBOURHOOD - STUB_MOST_BYTES,
};

/* The size of a stub depends on the site that it is for, and not on its own address. */
struct stub {
    uintptr_t site, address;
    struct stub_origin first_origin, origin; /* of its first granule, and of the others */
    /* Granules at its end that stand for something else again. */
    struct stub_origin tails[STUB_MOST_TAILS];
    size_t tail_count, size;
    uint8_t code[STUB_MOST_BYTES];
};

/* At its address, which must be free room in an area. */
bool stub_store(struct stub *stub);

static inline bool is_neighbour(uintptr_t site, uintptr_t address)
{
    return address - site + STUB_NEIGHBOURHOOD < 2UL * STUB_NEIGHBOURHOOD;
}

/* Called instead of a function. `target` is where the call led, and `pointer` is the GOT entry that
 * it passed through, or 0. Both must be neighbours of the site. */
void stub_for_call(struct stub *stub, unsigned slot, uintptr_t target, uintptr_t pointer,
                   const struct hooked_function *function);

/* A quicker one for a direct call, which saves no register. It must start at a granule's last byte.
 */
bool stub_can_count_in_rbp(const struct hooked_function *function);
void stub_for_call_in_rbp(struct stub *stub, unsigned slot, const struct hooked_function *function);

struct hook_stub_form {
    enum hook_kind hook;
    bool is_indirect; /* the stub starts with a pointer to its own code, to be called through */
    bool is_r11_free;
};

/* Called instead of the hook, and counts one caller. */
void stub_for_hook(struct stub *stub, unsigned slot, uintptr_t caller, struct hook_stub_form form);

/* A function's stubs of that kind form a chain, in which each passes other callers on. */
struct chain_link {
    uintptr_t caller;
    uintptr_t branch_end; /* of the branch that they take, whose last 4 bytes are its distance */
    uintptr_t target;
    bool is_last; /* the target is the stub's own jump to the hook */
};

struct chain_link stub_chain_link(uintptr_t code);

/* Both read mapped code, unchecked. The branch's last 4 bytes are its distance. */
bool code_has_endbr(uintptr_t address);
uintptr_t branch_target(uintptr_t branch_end);

#endif
