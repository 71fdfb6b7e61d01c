/* Chooses the instruction to patch for an arc, and a place for its stub. A branch only ever becomes
 * another of the same size, so a thread that sees old code is merely slower. */
#include "patch/site.h"

#include "os/symbols.h"
#include "patch/area.h"
#include "patch/code.h"
#include "patch/journal.h"
#include "stub.h"
#include "tap_stub.h"

#include <limits.h>

/* Beyond that, the hook's hash table is quicker. */
enum { MOST_CHAIN_LINKS = 8 };

/* Other threads see a change whole only if it lies within an aligned word. */
enum { WORD = 8 };

/* The end of an instruction, and where the distance before it leads. */
struct branch {
    uintptr_t end, target;
    bool becomes_direct; /* call *target(%rip) becomes addr32 call stub */
};

struct change {
    struct branch branch;
    uintptr_t stub;
};

/* This round's, by address. */
static struct change changes[MOST_SITES_IN_ROUND];
static size_t change_count;
static bool is_alone;

static struct checked_memory memory;
static struct hooked_function function;
static struct stub stub;

/* Code that a program made itself may be changed or freed at any time. */
static bool is_in_image(uintptr_t address)
{
    struct image image;
    return in_executable(address) || (!in_runtime(address) && library_image_at(address, &image) &&
                                      address >= image.code_start && address < image.code_end);
}

static bool read_call(uintptr_t end, size_t size, struct call_instruction *call)
{
    uintptr_t start = end - size;
    return is_in_image(start) && checked_readable(&memory, start) &&
           checked_readable(&memory, end - 1) &&
           call_decode((const uint8_t *)start, size, start, call) && call->size == size;
}

static struct places places_in_reach(uintptr_t site, uintptr_t example, uintptr_t step)
{
    uintptr_t lowest = site > STUB_REACH ? site - STUB_REACH : 0;
    return (struct places){lowest + (example - lowest) % step, site + STUB_REACH, step};
}

static uintptr_t take_room(struct places places)
{
    uintptr_t room = area_find_room(places, stub.size);
    return room ? room : area_make_room(places, stub.size, stub.site);
}

static size_t bytes_in_first_word(struct branch branch)
{
    return WORD - (branch.end - 4) % WORD;
}

static bool may_lead_anywhere(struct branch branch)
{
    return bytes_in_first_word(branch) >= 4 || is_alone;
}

/* If the distance straddles two words, the stub goes where the bytes in one can stay as they are.
 */
static uintptr_t find_room(struct branch branch)
{
    if (may_lead_anywhere(branch))
        return take_room(places_in_reach(stub.site, 0, STUB_GRANULE));

    uintptr_t span = (uintptr_t)1 << 8 * bytes_in_first_word(branch);
    uintptr_t start = branch.target - (branch.target - branch.end) % span;
    if ((intptr_t)start + (intptr_t)span > 0) {
        uintptr_t first = (intptr_t)start < 0 ? 0 : start + -start % STUB_GRANULE;
        struct places keeping_high_bytes = {first, start + span - 1, STUB_GRANULE};
        uintptr_t room = area_find_room(keeping_high_bytes, stub.size);
        if (room)
            return room;
    }
    return take_room(places_in_reach(stub.site, branch.target, span));
}

static bool make_change(struct change change)
{
    struct __attribute__((packed)) {
        uint8_t opcode[2];
        int32_t distance;
    } before = {{0xff, 0x15}, (int32_t)(change.branch.target - change.branch.end)},
      after = {{0x67, 0xe8}, (int32_t)(change.stub - change.branch.end)};
    size_t kept = change.branch.becomes_direct ? 0 : sizeof before.opcode;
    size_t size = sizeof before - kept;
    uintptr_t start = change.branch.end - size;
    const char *old_bytes = (char *)&before + kept, *new_bytes = (char *)&after + kept;
    if (change.branch.end + after.distance != change.stub ||
        code_replace(start, old_bytes, new_bytes, size) != CODE_CHANGED)
        return false;
    journal_note(start, old_bytes, new_bytes, size);
    return true;
}

static bool store_stub(struct branch branch)
{
    if (!stub_store(&stub))
        return false;
    size_t place = change_count++;
    for (; place && changes[place - 1].branch.end > branch.end; place--)
        changes[place] = changes[place - 1];
    changes[place] = (struct change){branch, stub.address};
    return true;
}

/* Where the branch will lead after this round. */
static uintptr_t coming_target(struct branch branch)
{
    for (size_t i = 0; i < change_count; i++)
        if (changes[i].branch.end == branch.end)
            return changes[i].stub;
    return branch.target;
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
           ((entry >= image.code_start && entry < image.code_end) ||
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
        may_lead_anywhere(call)) {
        stub_for_call_in_rbp(&stub, slot, &function);
        if (!(stub.address = take_room(places_in_reach(stub.site, STUB_GRANULE - 1, STUB_GRANULE))))
            return false;
        stub_for_call_in_rbp(&stub, slot, &function);
        return store_stub(call);
    }
    stub_for_call(&stub, slot, call.target, pointer, &function);
    if (!(stub.address = find_room(call)))
        return false;
    stub_for_call(&stub, slot, call.target, pointer, &function);
    return store_stub(call);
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
    bool can_change_whole = is_alone || (callee - call.size) % WORD + call.size <= WORD;
    struct branch branch = {callee, call.target, call.is_indirect && can_change_whole};
    call.target = coming_target(branch);
    if (branch.becomes_direct && call.target != branch.target)
        call.is_indirect = false;
    uintptr_t destination = call_destination(&memory, &call, NULL);
    struct hook_site site = {
        .hook = hook_at(address_behind_stub(destination)),
        .is_indirect = call.is_indirect && !branch.becomes_direct,
        .is_r11_free = !may_know_callee && is_r11_free_at(callee),
    };
    if (site.hook == HOOK_NONE)
        return false;

    /* The new stub goes last, since the hottest arcs come first. */
    for (int links = 1; stub_area_at(destination); links++) {
        struct chain_link link = stub_chain_link(destination);
        if (link.caller == caller || links == MOST_CHAIN_LINKS)
            return false;
        branch = (struct branch){.end = link.branch_end, .target = link.target};
        site.is_indirect = false;
        destination = coming_target(branch);
        if (link.is_last && destination == link.target)
            break;
    }

    stub.address = stub.site = callee;
    stub_for_hook(&stub, slot, caller, site);
    if (!(stub.address = find_room(branch)))
        return false;
    stub_for_hook(&stub, slot, caller, site);
    return store_stub(branch);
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
    for (int links = 1; coming_target(*branch) != tap->stub; links++) {
        uintptr_t next = coming_target(*branch);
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
    return (stub.address = find_room(branch)) && stub_for_caller(&stub, slot, caller, tap) &&
           store_stub(branch);
}

void sites_begin_round(void)
{
    checked_begin(&memory, LONG_MAX);
    change_count = 0;
    /* There may be threads by the time that a change is undone. */
    is_alone = !journal_is_kept() && code_runs_alone();
}

bool sites_add_arc(uintptr_t caller, uintptr_t callee, unsigned slot)
{
    struct call_instruction call;
    if (change_count == MOST_SITES_IN_ROUND)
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
    unsigned made = 0;
    for (size_t i = 0; i < change_count; i++)
        made += make_change(changes[i]);
    return made;
}
