/* One way through a function's instructions, and what it has done to the few registers that make a
 * frame. A port's arch_follow_instruction moves it on; epilogue.c chooses among the ways. */
#ifndef GMON2_UNWIND_PATH_H
#define GMON2_UNWIND_PATH_H

#include "memory.h"
#include "port.h"

/* The SP and the return register come first. */
static const uint8_t followed_registers[] = {ARCH_FOLLOWED_REGISTERS};

enum { FOLLOWED_SP, FOLLOWED_RETURN, FOLLOWED_COUNT = sizeof followed_registers };

/* The base of a value that is only its offset. */
enum { CONSTANT_BASE = NO_REGISTER + 1 };

/* What a register held at the start of the path, plus an offset; or the word at that address. */
struct value {
    uint8_t base; /* NO_REGISTER if the value is unknown */
    bool is_loaded;
    int32_t offset;
};

#define UNKNOWN_VALUE ((struct value){NO_REGISTER, false, 0})

struct path {
    uintptr_t pc;
    struct value values[FOLLOWED_COUNT];
    struct value stored[FOLLOWED_COUNT], stored_at[FOLLOWED_COUNT];
    bool is_on_stack[FOLLOWED_COUNT]; /* stored, and not loaded again */
    int32_t highest_call;             /* the SP's offset at a call, or INT32_MIN */
    uint8_t mode;                     /* as a frame's */
};

struct flow {
    enum {
        FLOW_NEXT,
        FLOW_CALL,
        FLOW_BRANCH, /* perhaps to the destination */
        FLOW_JUMP,
        FLOW_SWITCH, /* to a computed address, which may also be a tail call */
        FLOW_EXIT,   /* a return or a tail call: the SP and the return register are the caller's */
        FLOW_DEAD_END,
    } kind;
    uintptr_t destination;
};

#define FLOW(name) ((struct flow){FLOW_##name, 0})
#define FLOW_TO(name, destination) ((struct flow){FLOW_##name, destination})

/* Does to the path what the instruction at its PC does, and leaves the PC behind that. */
struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory);

/* Where the call before a return address goes, past any PLT stub. 0 if only a register knew. */
#if ARCH_KNOWS_CALL_TARGETS
uintptr_t arch_call_target(uintptr_t return_address, struct checked_memory *memory);
#else
#define arch_call_target(return_address, memory) 0
#endif

static inline bool value_equals(struct value left, struct value right)
{
    return left.base == right.base && left.is_loaded == right.is_loaded &&
           left.offset == right.offset;
}

/* A register plus an offset. */
static inline struct value path_sum(const struct path *path, unsigned number, int32_t offset)
{
    for (unsigned i = 0; i < FOLLOWED_COUNT; i++) {
        struct value value = path->values[i];
        if (followed_registers[i] == number && value.base != NO_REGISTER && !value.is_loaded)
            return (struct value){value.base, false, (int32_t)((uint32_t)value.offset + offset)};
    }
    return UNKNOWN_VALUE;
}

/* This and the following ignore registers that are not followed. */
static inline void path_set(struct path *path, unsigned number, struct value value)
{
    for (unsigned i = 0; i < FOLLOWED_COUNT; i++)
        if (followed_registers[i] == number)
            path->values[i] = value;
}

static inline void path_add(struct path *path, unsigned target, unsigned source, int32_t amount)
{
    path_set(path, target, path_sum(path, source, amount));
}

static inline void path_move(struct path *path, unsigned target, unsigned source)
{
    struct value value = UNKNOWN_VALUE;
    for (unsigned i = 0; i < FOLLOWED_COUNT; i++)
        if (followed_registers[i] == source)
            value = path->values[i];
    path_set(path, target, value);
}

/* Only a prologue's store counts: the first, or after a tail call the first since an epilogue. */
static inline void path_store(struct path *path, unsigned number, struct value address)
{
    for (unsigned i = 0; i < FOLLOWED_COUNT; i++) {
        if (followed_registers[i] != number || address.base >= NO_REGISTER || path->is_on_stack[i])
            continue;
        path->stored[i] = path->values[i];
        path->stored_at[i] = address;
        path->is_on_stack[i] = true;
    }
}

static inline void path_load(struct path *path, unsigned number, struct value address)
{
    /* What lies below the first SP was put there by the path, except on POWER. */
    bool is_known = address.base < NO_REGISTER;
    bool is_new =
        ARCH_BACK_CHAIN_TO_RETURN == 0 && address.base == ARCH_SP_REGISTER && address.offset < 0;
    struct value value = {address.base, true, address.offset};
    if (!is_known || is_new)
        value = UNKNOWN_VALUE;
    for (unsigned i = 0; is_known && i < FOLLOWED_COUNT; i++) {
        if (value_equals(path->stored_at[i], address) &&
            (path->is_on_stack[i] || followed_registers[i] == number)) {
            value = path->stored[i];
            path->is_on_stack[i] = false;
        }
    }
    path_set(path, number, value);
}

static inline void path_push(struct path *path, unsigned number)
{
    path_add(path, ARCH_SP_REGISTER, ARCH_SP_REGISTER, -(int32_t)sizeof(uintptr_t));
    path_store(path, number, path_sum(path, ARCH_SP_REGISTER, 0));
}

static inline void path_pop(struct path *path, unsigned number)
{
    struct value top = path_sum(path, ARCH_SP_REGISTER, 0);
    path_add(path, ARCH_SP_REGISTER, ARCH_SP_REGISTER, sizeof(uintptr_t));
    path_load(path, number, top);
}

/* Whether the return address has come back from the stack, so that a jump is a tail call. */
static inline bool path_has_loaded_return(const struct path *path)
{
    return path->values[FOLLOWED_RETURN].is_loaded;
}

#endif
