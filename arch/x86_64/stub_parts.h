/* The instructions that stubs are made of. Each function adds to the end of a stub. */
#ifndef GMON2_STUB_PARTS_H
#define GMON2_STUB_PARTS_H

#include "stub.h"

#define ENDBR "\xf3\x0f\x1e\xfa"
#define JUMP "\xe9"
#define JUMP_IF_EQUAL "\x0f\x84"
#define JUMP_UNLESS_EQUAL "\x0f\x85"
#define SHORT_JUMP_IF_BELOW "\x72"
#define SHORT_JUMP_IF_EQUAL "\x74"
#define SHORT_JUMP_UNLESS_EQUAL "\x75"
#define UNTRACKED_JUMP_THROUGH "\x3e\xff\x25" /* notrack jmp *distance(%rip) */
#define JUMP_THROUGH "\xff\x25"
#define CALL_THROUGH "\xff\x15"
#define PUSH_FROM "\xff\x35"
#define SHORT_JUMP "\xeb"
#define TRAP "\xcc"
#define RETURN "\xc3"
#define R11_FROM_NUMBER "\x49\xbb"
#define COMPARE_BYTE_AT_RIP_PLUS "\x80\x3d"
#define COMPARE_R11_AT_RIP_PLUS "\x4c\x39\x1d"
#define PUSH_RBP "\x55"
#define RBP_FROM_RSP "\x48\x89\xe5"
#define COMPARE_32_AT_RBP_PLUS "\x81\x7d"
#define COMPARE_32_AT_RSP_PLUS "\x81\x7c\x24"
#define R11_TO_RED_ZONE "\x4c\x89\x5c\x24\x80"
#define R11_FROM_RED_ZONE "\x4c\x8b\x5c\x24\x80"

static inline uintptr_t here(const struct stub *stub)
{
    return stub->address + stub->size;
}

void add_bytes(struct stub *stub, const void *bytes, size_t size);
void add(struct stub *stub, const char *opcode, uint64_t operand, size_t operand_size);
void add_relative(struct stub *stub, const char *opcode, uintptr_t target);

/* Returns what land_here takes. */
size_t add_short_branch(struct stub *stub, const char *opcode);
void land_here(struct stub *stub, size_t branch_end);

void add_jump(struct stub *stub, uintptr_t target);

/* A stub has one scratch register, which goes by its number. */
enum { RBP = 5, R11 = 11 };

/* If profiling is switched off, sets the carry flag and clears the zero flag. */
void add_gate_test(struct stub *stub, unsigned scratch);

/* Leaves the slot's entry in the scratch register, and sets the zero flag if there is none. */
void add_slot_test(struct stub *stub, unsigned scratch, unsigned slot);

void add_increment(struct stub *stub, unsigned scratch);

/* Returns the branch that an empty slot takes, with the zero flag set. */
size_t add_count_in_r11(struct stub *stub, unsigned slot);

#endif
