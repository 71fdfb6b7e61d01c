/* How to get from a frame to its caller: one row of DWARF's call frame table. */
#ifndef GMON2_UNWIND_RULES_H
#define GMON2_UNWIND_RULES_H

#include "port.h"

#include <stdbool.h>

/* The CFA (canonical frame address) is the caller's SP, unless that has a rule of its own. */
enum rule_kind {
    RULE_UNDEFINED,
    RULE_AT_OFFSET, /* from the CFA */
    RULE_IS_OFFSET,
    RULE_IN_REGISTER,
    RULE_AT_EXPRESSION,
    RULE_IS_EXPRESSION,
};

struct frame_rules {
    uint64_t changed;       /* the registers that have a rule; the others keep their values */
    uintptr_t origin;       /* expressions are given by their distance from here */
    int32_t cfa_expression; /* 0 if the CFA is a register plus an offset */
    int32_t cfa_offset;
    int32_t operands[ARCH_REGISTER_COUNT];
    uint8_t kinds[ARCH_REGISTER_COUNT];
    uint8_t cfa_register;
    uint8_t return_register;
    bool is_trampoline : 1; /* a handler or a fiber returns here; any caller was interrupted */
    bool is_inferred : 1;   /* not from .eh_frame, so that what they lead to must be checked */
};

enum { MAX_REMEMBERED_RULES = 8 };

struct rules_workspace {
    struct frame_rules current, initial, remembered[MAX_REMEMBERED_RULES];
};

typedef uintptr_t __attribute__((may_alias)) rules_word;

/* By atomic words, since the cache reads rules that another thread may be writing. */
static inline void frame_rules_copy(struct frame_rules *to, const struct frame_rules *from)
{
    for (size_t i = 0; i < sizeof *to / sizeof(rules_word); i++) {
        uintptr_t word = __atomic_load_n((const rules_word *)from + i, __ATOMIC_RELAXED);
        __atomic_store_n((rules_word *)to + i, word, __ATOMIC_RELAXED);
    }
}

static inline void frame_rules_set(struct frame_rules *rules, unsigned number, enum rule_kind kind,
                                   int32_t operand)
{
    rules->changed |= register_bit(number);
    rules->kinds[number] = kind;
    rules->operands[number] = operand;
}

/* Leaves a frame in which no register has changed. */
static inline void frame_rules_reset(struct frame_rules *rules, unsigned cfa_register,
                                     unsigned return_register, bool is_trampoline)
{
    rules->changed = 0;
    rules->cfa_expression = 0;
    rules->cfa_offset = 0;
    rules->cfa_register = cfa_register;
    rules->return_register = return_register;
    rules->is_trampoline = is_trampoline;
    rules->is_inferred = false;
}

/* Gives the SP a rule, if it has none and is not the CFA. */
static inline void frame_rules_place_sp(struct frame_rules *rules)
{
    if (ARCH_CFA_ABOVE_SP != 0 && !(rules->changed & register_bit(ARCH_SP_REGISTER)))
        frame_rules_set(rules, ARCH_SP_REGISTER, RULE_IS_OFFSET, -ARCH_CFA_ABOVE_SP);
}

struct fde;

/* Runs the CIE's and the FDE's instructions up to the address. The rules are left in
 * workspace->current. */
bool frame_rules_decode(struct rules_workspace *workspace, struct fde *fde, uintptr_t address);

#endif
