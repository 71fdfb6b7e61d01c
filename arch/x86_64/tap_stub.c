#include "tap_stub.h"

#include "hooks.h"
#include "stub_parts.h"

#include <string.h>

enum { CALL = 0xe8, CALL_TO_JUMP = 1, INDIRECT_CALL_TO_JUMP = 0x10 };

/* What a stub stands for. An exit's is a function's entry too, but of no function. */
static uintptr_t origin_of(const struct tap *tap)
{
    return tap_is_exit(tap) ? (uintptr_t)tap_hook : tap->address + tap->planned->skipped;
}

/* Returns false if the instruction's operand is too far from its new place. */
static bool add_moved(struct stub *stub, struct moved_instruction instruction, const uint8_t *code,
                      uintptr_t address)
{
    int64_t shift = (int64_t)(address - here(stub));
    uint8_t *copy = stub->code + stub->size;
    add_bytes(stub, code, instruction.size);
    if (!instruction.distance_at)
        return true;
    int32_t distance;
    memcpy(&distance, code + instruction.distance_at, sizeof distance);
    bool fits = !__builtin_add_overflow(distance, shift, &distance);
    memcpy(copy + instruction.distance_at, &distance, sizeof distance);
    return fits;
}

/* A tail is code in a granule of its own, for where the stack is not as in the copy. */
static void begin_tail(struct stub *stub, size_t offset_in_granule, uintptr_t origin)
{
    while (here(stub) % STUB_GRANULE != offset_in_granule)
        add(stub, TRAP, 0, 0);
    stub->tails[stub->tail_count++] = (struct stub_origin){origin, here(stub)};
}

/* The callee must find the return address that it always did.
 *
 *         .quad return address
 *         push  that(%rip)          which ends a granule
 *         jmp   the callee */
static bool add_call_tails(struct stub *stub, size_t branch_end, struct moved_instruction call,
                           const uint8_t *code, uintptr_t address)
{
    enum { PUSH_SIZE = 6 };
    while (here(stub) % STUB_GRANULE)
        add(stub, TRAP, 0, 0);
    uintptr_t return_address = here(stub);
    add(stub, "", address + call.size, 8);
    begin_tail(stub, STUB_GRANULE - PUSH_SIZE, address);
    land_here(stub, branch_end);
    add_relative(stub, PUSH_FROM, return_address);

    begin_tail(stub, 0, (uintptr_t)tap_hook);
    uint8_t *opcode = stub->code + stub->size + call.opcode_at;
    bool fits = add_moved(stub, call, code, address);
    *opcode += *opcode == CALL ? CALL_TO_JUMP : INDIRECT_CALL_TO_JUMP;
    return fits;
}

static uintptr_t short_target(struct moved_instruction branch, const uint8_t *code,
                              uintptr_t address)
{
    return address + branch.size + (int8_t)code[branch.size - 1];
}

static uintptr_t start_of_moved_code(const struct tap *tap)
{
    return tap_is_exit(tap) ? tap->address - EXIT_OPCODE_SIZE
                            : tap->address + tap->planned->skipped;
}

/* Each instruction keeps its offset, since that is how its origin is found. So a short branch stays
 * short, and leads to a tail that jumps on. */
static bool add_straight_part(struct stub *stub, const struct tap *tap)
{
    const struct planned_tap *planned = tap->planned;
    uintptr_t start = start_of_moved_code(tap);
    size_t offset = 0;
    bool fits = true;
    for (size_t i = 0; i < planned->instruction_count; offset += planned->instructions[i++].size) {
        struct moved_instruction next = planned->instructions[i];
        if (next.kind == MOVE_CALL)
            add_short_branch(stub, SHORT_JUMP);
        else if (next.kind == MOVE_SHORT_JUMP)
            add_jump(stub, short_target(next, tap->code + offset, start + offset));
        else
            fits &= add_moved(stub, next, tap->code + offset, start + offset);
    }
    if (planned->falls_through)
        add_jump(stub, start + offset);
    return fits;
}

/* For the straight part that lies from the offset `copy` to the stub's end. */
static bool add_tails(struct stub *stub, const struct tap *tap, size_t copy)
{
    const struct planned_tap *planned = tap->planned;
    uintptr_t start = start_of_moved_code(tap);
    size_t straight_size = stub->size, offset = 0;
    bool fits = true;
    for (size_t i = 0; i < planned->instruction_count; offset += planned->instructions[i++].size) {
        struct moved_instruction next = planned->instructions[i];
        const uint8_t *code = tap->code + offset;
        if (next.kind == MOVE_CALL) {
            fits &= add_call_tails(stub, straight_size, next, code, start + offset);
        } else if (next.kind == MOVE_SHORT_BRANCH) {
            begin_tail(stub, 0, short_target(next, code, start + offset));
            land_here(stub, copy + offset + next.size);
            add_jump(stub, short_target(next, code, start + offset));
        }
    }
    /* Wherever it lies, the stub is as long as with the most padding. */
    size_t padding = -(stub->address + straight_size) % STUB_GRANULE;
    for (; stub->tail_count && padding < STUB_GRANULE - 1; padding++)
        add(stub, TRAP, 0, 0);
    return fits;
}

static bool add_moved_code(struct stub *stub, const struct tap *tap)
{
    size_t copy = stub->size;
    stub->first_origin = stub->origin = (struct stub_origin){origin_of(tap), here(stub)};
    bool fits = add_straight_part(stub, tap);
    return add_tails(stub, tap, copy) && fits;
}

/*         .quad callee, tap_hook
 *         call *that(%rip)
 *         the moved code */
bool stub_for_tap(struct stub *stub, const struct tap *tap)
{
    stub->size = stub->tail_count = 0;
    add(stub, "", tap->address + 1, 8);
    add(stub, "", (uintptr_t)tap_hook, 8);
    add_relative(stub, CALL_THROUGH, here(stub) - 8);
    return add_moved_code(stub, tap);
}

static void add_count_in_saved_r11(struct stub *stub, unsigned slot, const struct tap *tap)
{
    add(stub, R11_TO_RED_ZONE, 0, 0);
    land_here(stub, add_count_in_r11(stub, slot));
    add(stub, R11_FROM_RED_ZONE, 0, 0);
    add_relative(stub, JUMP_IF_EQUAL, tap->stub);
}

static void add_count_in_spare(struct stub *stub, unsigned slot, const struct tap *tap)
{
    unsigned spare = tap->planned->spare;
    add_gate_test(stub, spare);
    size_t if_off = add_short_branch(stub, SHORT_JUMP_IF_BELOW);
    add_slot_test(stub, spare, slot);
    add_relative(stub, JUMP_IF_EQUAL, tap->stub);
    add_increment(stub, spare);
    land_here(stub, if_off);
}

/*         cmpl $low half of caller, 0(%rsp);   jne the next stub
 *         cmpl $high half of caller, 4(%rsp);  jne the hook's stub
 *         count as any stub does;              je the hook's stub, if the slot was empty
 *         the moved code */
bool stub_for_caller(struct stub *stub, unsigned slot, uintptr_t caller, const struct tap *tap)
{
    stub->size = stub->tail_count = 0;
    for (unsigned half = 0; caller && half < 2; half++) {
        add(stub, COMPARE_32_AT_RSP_PLUS, 4UL * half, 1);
        add(stub, "", caller >> 32 * half, 4);
        add_relative(stub, JUMP_UNLESS_EQUAL, tap->stub);
    }
    if (tap->planned->spare == NO_SPARE)
        add_count_in_saved_r11(stub, slot, tap);
    else
        add_count_in_spare(stub, slot, tap);
    /* Without PIE, one of the two may lie below the executable and the other far above. */
    int64_t distance = (int64_t)(tap->stub - stub->address), reach = INT32_MAX - STUB_MOST_BYTES;
    return add_moved_code(stub, tap) && distance < reach && distance > -reach;
}

void stub_for_door(struct stub *stub, const struct tap *exit)
{
    stub->size = stub->tail_count = 0;
    stub->first_origin = stub->origin = (struct stub_origin){origin_of(exit), here(stub)};
    add_relative(stub, JUMP, exit->stub);
}

bool stub_is_of_tap(uintptr_t address, const struct tap *tap)
{
    if (!stub_counts_at(address))
        return false;
    const struct stub_origin *origin = stub_origin_of(address);
    return tap_is_exit(tap) ? branch_target(origin->copy_start) == tap->stub
                            : origin->address == origin_of(tap);
}
