#include "stub_parts.h"

#include "record/slots.h"
#include "state/state.h"

#include <string.h>

void add_bytes(struct stub *stub, const void *bytes, size_t size)
{
    memcpy(stub->code + stub->size, bytes, size);
    stub->size += size;
}

void add(struct stub *stub, const char *opcode, uint64_t operand, size_t operand_size)
{
    add_bytes(stub, opcode, strlen(opcode));
    add_bytes(stub, &operand, operand_size);
}

void add_relative(struct stub *stub, const char *opcode, uintptr_t target)
{
    add(stub, opcode, target - (here(stub) + strlen(opcode) + 4), 4);
}

size_t add_short_branch(struct stub *stub, const char *opcode)
{
    add(stub, opcode, 0, 1);
    return stub->size;
}

void land_here(struct stub *stub, size_t branch_end)
{
    stub->code[branch_end - 1] = stub->size - branch_end;
}

/* Indirect branch tracking would refuse the middle of a function, so a far jump is exempt. */
void add_jump(struct stub *stub, uintptr_t target)
{
    if (is_neighbour(stub->site, target)) {
        add_relative(stub, JUMP, target);
    } else {
        add(stub, UNTRACKED_JUMP_THROUGH, 0, 4);
        add(stub, "", target, 8);
    }
}

/* The instructions that use a stub's one scratch register. */
struct scratch {
    const char *from_number, *compare_byte, *from_tls, *from_itself_plus, *test, *increment;
    size_t compare_distance_size; /* an address in rbp must have a distance, even of 0 */
};

const struct scratch in_r11 = {
    R11_FROM_NUMBER,
    COMPARE_BYTE_AT_R11,
    R11_FROM_TLS,
    R11_FROM_R11_PLUS,
    TEST_R11,
    INCREMENT_AT_R11_PLUS,
    0,
};
const struct scratch in_rbp = {
    RBP_FROM_NUMBER,
    COMPARE_BYTE_AT_RBP_PLUS,
    RBP_FROM_TLS,
    RBP_FROM_RBP_PLUS,
    TEST_RBP,
    INCREMENT_AT_RBP_PLUS,
    1,
};

void add_gate_test(struct stub *stub, const struct scratch *scratch)
{
    uintptr_t gate = (uintptr_t)&hook_gate;
    if (is_neighbour(stub->site, gate)) {
        add_relative(stub, COMPARE_BYTE_AT_RIP_PLUS, gate - 1); /* one more byte follows */
    } else {
        add(stub, scratch->from_number, gate, 8);
        add(stub, scratch->compare_byte, 0, scratch->compare_distance_size);
    }
    add(stub, "", GATE_CLOSED + 1, 1);
}

void add_slot_test(struct stub *stub, const struct scratch *scratch, unsigned slot)
{
    /* The same in every thread. The ABI keeps the thread pointer at %fs:0. */
    uintptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    add(stub, scratch->from_tls, (uintptr_t)&this_thread_slots - thread_pointer, 4);
    add(stub, scratch->from_itself_plus, slot * sizeof(struct pair_entry *), 4);
    add(stub, scratch->test, 0, 0);
}

size_t add_count_in_r11(struct stub *stub, unsigned slot)
{
    add_gate_test(stub, &in_r11);
    size_t if_off = add_short_branch(stub, SHORT_JUMP_IF_BELOW);
    add_slot_test(stub, &in_r11, slot);
    size_t if_empty = add_short_branch(stub, SHORT_JUMP_IF_EQUAL);
    add(stub, in_r11.increment, PAIR_ENTRY_COUNT, 1);
    land_here(stub, if_off);
    return if_empty;
}
