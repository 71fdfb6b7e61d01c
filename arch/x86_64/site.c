/* Chooses the instruction to patch for an arc, and the kind of stub that it will lead to. */
#include "patch/site.h"

#include "os/symbols.h"
#include "round.h"
#include "stub.h"
#include "tap_stub.h"

#include <limits.h>

/* Beyond that, the hook's hash table is quicker. */
enum { MOST_CHAIN_LINKS = 8 };

static struct checked_memory memory;
static struct hooked_function function;
static struct stub stub;

/* Code that a program made itself may be changed or freed at any time. */
static bool is_in_image(uintptr_t address)
{
    struct image image;
    return in_executable(address) || (!in_runtime(address) && library_image_at(address, &image) &&
                                      image_holds_code(&image, address));
}

static bool read_call(uintptr_t end, size_t size, struct call_instruction *call)
{
    uintptr_t start = end - size;
    return is_in_image(start) && checked_readable(&memory, start) &&
           checked_readable(&memory, end - 1) &&
           call_decode((const uint8_t *)start, size, start, call) && call->size == size;
}

/* Decodes `function`. After a tail call, the callee is not the function that the site calls. */
static bool reaches_hook_at(uintptr_t entry, uintptr_t callee)
{
    return callee - entry <= PROLOGUE_MOST_BYTES && is_in_image(entry) &&
           hooked_function_read(&memory, entry, &function) &&
           entry + prologue_size(&function.prologue) == callee;
}

static bool has_slot(void *slot, const struct import *import)
{
    return import->slot == slot;
}

/* A tail call through a pointer looks like a PLT entry. But a stub checks only one pointer, and the
 * function must stay loaded for as long as the site does. */
static bool can_rely_on(uintptr_t pointer, struct branch call, uintptr_t entry)
{
    struct image image;
    return is_neighbour(call.end, pointer) && pointer == slot_of_plt_entry(&memory, call.target) &&
           image_at(call.end - 1, &image) &&
           (image_holds_code(&image, entry) ||
            image_search_imports(&image, has_slot, (void *)pointer));
}

static bool make_call_stub(struct branch call, uintptr_t callee, unsigned slot)
{
    uintptr_t pointer = 0, entry = code_destination(&memory, call.target, &pointer);
    if (!reaches_hook_at(entry, callee) || !is_neighbour(call.end, call.target) ||
        (pointer && !can_rely_on(pointer, call, entry)))
        return false;
    /* The first time is for the size. */
    stub.address = stub.site = call.end;
    if (!pointer && entry == call.target && stub_can_count_in_rbp(&function) &&
        round_may_lead_anywhere(call)) {
        stub_for_call_in_rbp(&stub, slot, &function);
        if (!(stub.address = round_find_room_at_granule_end(&stub)))
            return false;
        stub_for_call_in_rbp(&stub, slot, &function);
        return round_add(&stub, call);
    }
    stub_for_call(&stub, slot, call.target, pointer, &function);
    if (!(stub.address = round_find_room(&stub, call)))
        return false;
    stub_for_call(&stub, slot, call.target, pointer, &function);
    return round_add(&stub, call);
}

/* If r11 is free at the entry, it stays so if each instruction up to the hook builds the frame. */
static bool is_r11_free_at(uintptr_t callee)
{
    if (!hooked_function_find(&memory, callee, &function))
        return false;
    const struct prologue *prologue = &function.prologue;
    struct prologue_step last = {.depth = 8};
    for (size_t i = 0; i < prologue->step_count; last = prologue->steps[i++]) {
        struct prologue_step step = prologue->steps[i];
        if (step.end > prologue->copy_start && step.depth <= last.depth &&
            step.has_frame == last.has_frame)
            return false;
    }
    return true;
}

static bool make_hook_stub(uintptr_t caller, uintptr_t callee, unsigned slot)
{
    struct call_instruction call;
    bool may_know_callee = read_call(caller, 5, &call); /* and so keep a value in r11 */
    if (!read_call(callee, 5, &call) && !read_call(callee, 6, &call))
        return false;
    bool can_change_whole = round_can_change_whole(callee - call.size, call.size);
    struct branch branch = {callee, call.target, call.is_indirect && can_change_whole};
    call.target = round_coming_target(branch);
    if (branch.becomes_direct && call.target != branch.target)
        call.is_indirect = false;
    uintptr_t destination = call_destination(&memory, &call, NULL);
    struct hook_stub_form form = {
        .hook = hook_at(address_behind_stub(destination)),
        .is_indirect = call.is_indirect && !branch.becomes_direct,
        .is_r11_free = !may_know_callee && is_r11_free_at(callee),
    };
    if (form.hook == HOOK_NONE)
        return false;

    /* The new stub goes last, since the hottest arcs come first. */
    for (int links = 1; stub_area_at(destination); links++) {
        struct chain_link link = stub_chain_link(destination);
        if (link.caller == caller || links == MOST_CHAIN_LINKS)
            return false;
        branch = (struct branch){.end = link.branch_end, .target = link.target};
        form.is_indirect = false;
        destination = round_coming_target(branch);
        if (link.is_last && destination == link.target)
            break;
    }

    stub.address = stub.site = callee;
    stub_for_hook(&stub, slot, caller, form);
    if (!(stub.address = round_find_room(&stub, branch)))
        return false;
    stub_for_hook(&stub, slot, caller, form);
    return round_add(&stub, branch);
}

static bool is_direct_call_of(const struct tap *tap, uintptr_t target)
{
    return target == tap->address - tap->planned->kept ||
           (tap_is_exit(tap) && target == tap_door(tap));
}

/* Gives the branch that would lead to a new stub, or false if the arc is not to have one. */
static bool find_chain_end(const struct tap *tap, uintptr_t caller, struct branch *branch)
{
    *branch = (struct branch){tap->jump_end, branch_target(tap->jump_end), false};
    for (int links = 1; round_coming_target(*branch) != tap->stub; links++) {
        uintptr_t next = round_coming_target(*branch);
        if (!stub_area_at(next))
            return false; /* somebody else has changed the code */
        struct chain_link link = stub_chain_link(next);
        if (link.caller == caller || links == MOST_CHAIN_LINKS)
            return false;
        *branch = (struct branch){link.branch_end, link.target, false};
    }
    return true;
}

static bool make_tap_stub(const struct tap *tap, uintptr_t caller, unsigned slot)
{
    struct call_instruction call;
    struct branch branch;
    bool is_direct = read_call(caller, 5, &call) && is_neighbour(caller, tap->address);
    if (is_direct && is_direct_call_of(tap, call.target)) {
        branch = (struct branch){.end = caller, .target = call.target};
        caller = 0;
    } else if ((is_direct && stub_is_of_tap(call.target, tap)) ||
               !find_chain_end(tap, caller, &branch)) {
        return false;
    }
    stub.address = stub.site = tap->address;
    stub_for_caller(&stub, slot, caller, tap);
    return (stub.address = round_find_room(&stub, branch)) &&
           stub_for_caller(&stub, slot, caller, tap) && round_add(&stub, branch);
}

void sites_begin_round(void)
{
    checked_begin(&memory, LONG_MAX);
    round_begin();
}

bool sites_add_arc(uintptr_t caller, uintptr_t callee, unsigned slot)
{
    struct call_instruction call;
    if (round_is_full())
        return false;
    const struct tap *tap = tap_of(planned_module_at(callee - 1, PLANNED_LOADED), callee);
    if (tap)
        return make_tap_stub(tap, caller, slot);
    if (read_call(caller, 5, &call)) {
        if (!stub_area_at(call.target)) {
            if (make_call_stub((struct branch){.end = caller, .target = call.target}, callee, slot))
                return true;
        } else if (reaches_hook_at(address_behind_stub(call.target), callee)) {
            return false; /* it has its stub */
        }
    }
    return make_hook_stub(caller, callee, slot);
}

unsigned sites_end_round(void)
{
    return round_end();
}
