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

enum { REX = 0x40, REX_W = 0x48, REX_R = 4, REX_B = 1, FIRST_HIGH_REGISTER = 8 };
enum { AT = 0x00, AT_PLUS_8_BITS = 0x40, AT_PLUS_32_BITS = 0x80, ITSELF = 0xc0 };

static void add_byte(struct stub *stub, unsigned byte)
{
    add(stub, "", byte, 1);
}

static unsigned if_high(unsigned scratch, unsigned bits)
{
    return scratch >= FIRST_HIGH_REGISTER ? bits : 0;
}

/* An instruction with the scratch register in both of its operands. */
static void add_on_itself(struct stub *stub, unsigned opcode, unsigned mode, unsigned scratch)
{
    add_byte(stub, REX_W | if_high(scratch, REX_R | REX_B));
    add_byte(stub, opcode);
    add_byte(stub, mode | scratch % 8 << 3 | scratch % 8);
}

void add_gate_test(struct stub *stub, unsigned scratch)
{
    enum { FROM_NUMBER = 0xb8, ON_BYTE = 0x80, COMPARE = 7 << 3 };
    uintptr_t gate = (uintptr_t)&hook_gate;
    if (is_neighbour(stub->site, gate)) {
        add_relative(stub, COMPARE_BYTE_AT_RIP_PLUS, gate - 1); /* one more byte follows */
    } else {
        add_byte(stub, REX_W | if_high(scratch, REX_B));
        add_byte(stub, FROM_NUMBER + scratch % 8);
        add(stub, "", gate, 8);
        add(stub, "", REX | REX_B, if_high(scratch, 1));
        add_byte(stub, ON_BYTE);
        /* An address in rbp must have a distance, even of 0. */
        add_byte(stub, (scratch == RBP ? AT_PLUS_8_BITS : AT) | COMPARE | scratch % 8);
        add(stub, "", 0, scratch == RBP);
    }
    add_byte(stub, GATE_CLOSED + 1);
}

void add_slot_test(struct stub *stub, unsigned scratch, unsigned slot)
{
    enum { IN_FS = 0x64, LOAD = 0x8b, TEST = 0x85, WITH_INDEX = 4, NO_BASE_OR_INDEX = 0x25 };
    /* The same in every thread. The ABI keeps the thread pointer at %fs:0. */
    uintptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    const uint8_t from_tls[] = {IN_FS, REX_W | if_high(scratch, REX_R), LOAD,
                                scratch % 8 << 3 | WITH_INDEX, NO_BASE_OR_INDEX};
    add_bytes(stub, from_tls, sizeof from_tls);
    add(stub, "", (uintptr_t)&this_thread_slots - thread_pointer, 4);
    add_on_itself(stub, LOAD, AT_PLUS_32_BITS, scratch);
    add(stub, "", slot * sizeof(struct pair_entry *), 4);
    add_on_itself(stub, TEST, ITSELF, scratch);
}

void add_increment(struct stub *stub, unsigned scratch)
{
    enum { INCREMENT = 0xff };
    const uint8_t code[] = {REX_W | if_high(scratch, REX_B), INCREMENT,
                            AT_PLUS_8_BITS | scratch % 8, PAIR_ENTRY_COUNT};
    add_bytes(stub, code, sizeof code);
}

size_t add_count_in_r11(struct stub *stub, unsigned slot)
{
    add_gate_test(stub, R11);
    size_t if_off = add_short_branch(stub, SHORT_JUMP_IF_BELOW);
    add_slot_test(stub, R11, slot);
    size_t if_empty = add_short_branch(stub, SHORT_JUMP_IF_EQUAL);
    add_increment(stub, R11);
    land_here(stub, if_off);
    return if_empty;
}
