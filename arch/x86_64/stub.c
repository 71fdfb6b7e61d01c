#include "stub.h"

#include "patch/area.h"
#include "record/pair_layout.h"
#include "stub_parts.h"

#include <string.h>

bool stub_store(struct stub *stub)
{
    if (!area_store(stub->address, stub->code, stub->size, stub->origin))
        return false;
    *stub_origin_of(stub->address) = stub->first_origin;
    for (size_t i = 0; i < stub->tail_count; i++)
        *stub_origin_of(stub->tails[i].copy_start) = stub->tails[i];
    return true;
}

static void add_rest_of_prologue(struct stub *stub, const struct hooked_function *function,
                                 size_t start)
{
    const struct prologue *prologue = &function->prologue;
    stub->origin = (struct stub_origin){function->entry + start, here(stub)};
    add_bytes(stub, function->code + start, prologue->call_start - start);
    add_jump(stub, function->entry + prologue_size(prologue));
}

bool stub_can_count_in_rbp(const struct hooked_function *function)
{
    const char *opening = PUSH_RBP RBP_FROM_RSP;
    return function->hook == HOOK_MCOUNT &&
           memcmp(function->code + function->prologue.copy_start, opening, strlen(opening)) == 0;
}

/* Between the first two instructions of the usual prologue, rbp is free. The push ends a granule,
 * so that it can have an origin of its own.
 *
 *         push %rbp
 *         cmpb $1, hook_gate;      jb 1f
 *         mov  %fs:this_thread_slots, %rbp
 *         mov  slot(%rbp), %rbp
 *         test %rbp, %rbp;         je past the function's own push
 *         incq count(%rbp)
 *     1:  the rest of the prologue
 *         jmp  past its call of the hook */
void stub_for_call_in_rbp(struct stub *stub, unsigned slot, const struct hooked_function *function)
{
    size_t push = function->prologue.copy_start, rest = push + strlen(PUSH_RBP);
    stub->size = stub->tail_count = 0;
    stub->first_origin = (struct stub_origin){function->entry + push, here(stub)};
    add(stub, PUSH_RBP, 0, 0);
    add_gate_test(stub, RBP);
    size_t if_off = add_short_branch(stub, SHORT_JUMP_IF_BELOW);
    add_slot_test(stub, RBP, slot);
    add_relative(stub, JUMP_IF_EQUAL, function->entry + rest);
    add_increment(stub, RBP);
    land_here(stub, if_off);
    add_rest_of_prologue(stub, function, rest);
}

/* The flags are free at a function's entry, but r11 only after the PLT. A compiler may keep a value
 * there across the call of a function that it knows: gcc does, under #pragma GCC optimize.
 *
 *         cmp  function, pointer;  jne target      through the PLT, or else
 *         mov  %r11, -128(%rsp)
 *         cmpb $1, hook_gate;      jb 1f
 *         mov  %fs:this_thread_slots, %r11
 *         mov  slot(%r11), %r11
 *         test %r11, %r11;         je 1f
 *         incq count(%r11)
 *     1:  mov  -128(%rsp), %r11;   je target       if the slot was empty
 *         the function's prologue
 *         jmp  past its call of the hook */
void stub_for_call(struct stub *stub, unsigned slot, uintptr_t target, uintptr_t pointer,
                   const struct hooked_function *function)
{
    stub->size = stub->tail_count = 0;
    if (pointer) {
        add(stub, R11_FROM_NUMBER, function->entry, 8);
        add_relative(stub, COMPARE_R11_AT_RIP_PLUS, pointer);
        add_relative(stub, JUMP_UNLESS_EQUAL, target);
    }
    add(stub, pointer ? "" : R11_TO_RED_ZONE, 0, 0);
    size_t if_empty = add_count_in_r11(stub, slot);
    land_here(stub, if_empty);
    add(stub, pointer ? "" : R11_FROM_RED_ZONE, 0, 0);
    add_relative(stub, JUMP_IF_EQUAL, target);
    add_rest_of_prologue(stub, function, function->prologue.copy_start);
    stub->first_origin = stub->origin;
}

static void add_caller_test(struct stub *stub, enum hook_kind hook, uintptr_t caller, unsigned half)
{
    enum { CALLER_OFFSET = 8 }; /* from rbp in mcount, and from rsp in __fentry__ */
    add(stub, hook == HOOK_MCOUNT ? COMPARE_32_AT_RBP_PLUS : COMPARE_32_AT_RSP_PLUS,
        CALLER_OFFSET + 4 * half, 1);
    add(stub, "", caller >> 32 * half, 4);
}

/* Any register may be live at the hook. If r11 is known to be free, it is not saved.
 *
 *         cmpl $low half of caller, 8(%rbp);    jne 3f, or the next stub
 *         cmpl $high half of caller, 12(%rbp);  jne 3f
 *         mov  %r11, -128(%rsp)
 *         cmpb $1, hook_gate;                   jb 1f
 *         the slot as above;                    je 2f
 *         incq count(%r11)
 *     1:  mov  -128(%rsp), %r11
 *         ret
 *     2:  mov  -128(%rsp), %r11
 *     3:  jmp  hook */
void stub_for_hook(struct stub *stub, unsigned slot, uintptr_t caller, struct hook_stub_form form)
{
    enum hook_kind hook = form.hook;
    const char *save = form.is_r11_free ? "" : R11_TO_RED_ZONE;
    const char *restore = form.is_r11_free ? "" : R11_FROM_RED_ZONE;
    stub->size = stub->tail_count = 0;
    if (form.is_indirect) {
        /* The padding keeps the distance of the first branch within one word. */
        enum { PADDING = 3 };
        add(stub, "", stub->address + 8 + PADDING, 8);
        add(stub, "", 0, PADDING);
        add(stub, ENDBR, 0, 0);
    }
    add_caller_test(stub, hook, caller, 0);
    add(stub, JUMP_UNLESS_EQUAL, 0, 4);
    size_t if_other = stub->size;
    add_caller_test(stub, hook, caller, 1);
    size_t if_other_high_half = add_short_branch(stub, SHORT_JUMP_UNLESS_EQUAL);
    add(stub, save, 0, 0);
    size_t if_empty = add_count_in_r11(stub, slot);
    add(stub, restore, 0, 0);
    add(stub, RETURN, 0, 0);
    land_here(stub, if_empty);
    add(stub, restore, 0, 0);
    land_here(stub, if_other_high_half);
    stub->code[if_other - 4] = stub->size - if_other;
    add_jump(stub, hook_address(hook));
    stub->first_origin = stub->origin = (struct stub_origin){hook_address(hook), here(stub)};
}

static uint32_t read_32(uintptr_t address)
{
    uint32_t value;
    memcpy(&value, (const void *)address, sizeof value);
    return value;
}

bool code_has_endbr(uintptr_t address)
{
    return memcmp((const void *)address, ENDBR, strlen(ENDBR)) == 0;
}

uintptr_t branch_target(uintptr_t branch_end)
{
    return branch_end + (int32_t)read_32(branch_end - 4);
}

struct chain_link stub_chain_link(uintptr_t code)
{
    const struct stub_origin *origin = stub_origin_of(code);
    const char *compare =
        hook_at(origin->address) == HOOK_MCOUNT ? COMPARE_32_AT_RBP_PLUS : COMPARE_32_AT_RSP_PLUS;
    size_t compare_size = strlen(compare) + 1 + 4;
    if (code_has_endbr(code))
        code += strlen(ENDBR);
    uintptr_t branch_end = code + compare_size + strlen(JUMP_UNLESS_EQUAL) + 4;
    uintptr_t next = branch_target(branch_end);
    return (struct chain_link){
        .caller = read_32(code + compare_size - 4) |
                  (uintptr_t)read_32(branch_end + compare_size - 4) << 32,
        .branch_end = branch_end,
        .target = next,
        .is_last = next > code && next < origin->copy_start,
    };
}
