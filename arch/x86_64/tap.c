/* Makes a module's taps: exits first, since a function's moved code may hold one's site. */
#include "os/loader.h"
#include "patch/area.h"
#include "patch/code.h"
#include "stub_parts.h"
#include "tap_stub.h"

#include <limits.h>
#include <string.h>

enum { ADDRESS_SIZE_PREFIX = 0x67, BND_PREFIX = 0xf2, DIRECT_CALL = 0xe8, LOAD_ADDRESS = 0x8d };

static struct stub stub;

/* Half the reach, so that any two stubs of a module can jump to each other. */
static bool take_room(void)
{
    uintptr_t reach = STUB_REACH / 2, lowest = stub.site > reach ? stub.site - reach : 0;
    uintptr_t highest = stub.site + (lowest ? reach : STUB_REACH);
    struct places places = {lowest - lowest % STUB_GRANULE, highest, STUB_GRANULE};
    stub.address = area_find_room(places, stub.size);
    return stub.address || (stub.address = area_make_room(places, stub.size, stub.site));
}

/* The first time is for the size. */
static bool make_stub(struct tap *tap)
{
    stub.address = stub.site = tap->address;
    stub_for_tap(&stub, tap);
    if (!take_room() || !stub_for_tap(&stub, tap) || !stub_store(&stub))
        return false;
    tap->stub = stub.address + STUB_GRANULE;
    return true;
}

static bool make_exit_stubs(struct tap *exit)
{
    memcpy(exit->code, JUMP_THROUGH, EXIT_OPCODE_SIZE);
    memcpy(exit->code + EXIT_OPCODE_SIZE, (const void *)exit->address, sizeof(int32_t));
    if (!make_stub(exit))
        return false;
    stub_for_door(&stub, exit);
    if (!take_room())
        return false;
    stub_for_door(&stub, exit);
    exit->jump_end = here(&stub);
    return stub_store(&stub);
}

static size_t moved_size(const struct planned_tap *planned)
{
    size_t size = 0;
    for (size_t i = 0; i < planned->instruction_count; i++)
        size += planned->instructions[i].size;
    return size;
}

static bool make_function_stub(struct tap *function)
{
    const struct planned_tap *planned = function->planned;
    memcpy(function->code, (const char *)function->address + planned->skipped, moved_size(planned));
    function->jump_end = function->address + JUMP_SIZE +
                         (planned->hops ? SHORT_JUMP_SIZE + planned->hop_distance : 0);
    /* Linked from the archive, the runtime is part of the executable. */
    return in_runtime(function->address) || make_stub(function);
}

static void write_branch(uintptr_t end, uint8_t opcode, uintptr_t target)
{
    int32_t distance = (int32_t)(target - end);
    memcpy((void *)(end - sizeof distance), &distance, sizeof distance);
    *(uint8_t *)(end - JUMP_SIZE) = opcode;
}

static void turn_site(uintptr_t site, const struct tap *exit)
{
    if (*(const uint8_t *)site == EXIT_LOAD_OPCODE) {
        int32_t distance = (int32_t)(tap_door(exit) - (site + EXIT_SITE_SIZE));
        *(uint8_t *)site = LOAD_ADDRESS;
        memcpy((void *)(site + EXIT_OPCODE_SIZE), &distance, sizeof distance);
        return;
    }
    bool is_call = memcmp((const void *)site, CALL_THROUGH, EXIT_OPCODE_SIZE) == 0;
    *(uint8_t *)site = ADDRESS_SIZE_PREFIX;
    write_branch(site + EXIT_SITE_SIZE, is_call ? DIRECT_CALL : *JUMP, tap_door(exit));
}

static void turn_function(const struct tap *function)
{
    /* What is left of a moved call must not pass for a call site. */
    memset((void *)function->address, *TRAP,
           function->planned->skipped + moved_size(function->planned));
    write_branch(function->jump_end, *JUMP, function->stub);
    if (function->planned->hops) {
        const char hop[] = {*SHORT_JUMP, (char)function->planned->hop_distance};
        memcpy((void *)function->address, hop, sizeof hop);
    }
}

static bool holds(struct code_range range, uint32_t address)
{
    return address - range.address < range.size;
}

static bool turn_code(const struct planned_module *module, struct code_range range, bool exits)
{
    const struct plan *plan = module->plan;
    if (!code_open(module->bias + range.address, range.size))
        return false;
    for (size_t i = 0; exits && i < plan->site_count; i++) {
        struct planned_site site = plan_sites(plan)[i];
        if (holds(range, site.address) && !in_runtime(module->bias + site.address))
            turn_site(module->bias + site.address, &module->taps[site.tap]);
    }
    for (size_t i = 0; !exits && i < plan->tap_count; i++) {
        const struct tap *tap = &module->taps[i];
        if (!tap_is_exit(tap) && tap->stub && holds(range, tap->planned->address))
            turn_function(tap);
    }
    return true;
}

static bool install(struct planned_module *module, bool exits)
{
    const struct plan *plan = module->plan;
    for (struct tap *next = module->taps; next < module->taps + plan->tap_count; next++)
        if (tap_is_exit(next) == exits && !next->stub &&
            !(exits ? make_exit_stubs(next) : make_function_stub(next))) {
            next->stub = 0;
            return false;
        }
    for (size_t i = 0; i < plan->range_count; i++)
        if (!turn_code(module, plan->ranges[i], exits))
            return false;
    return true;
}

bool taps_install(struct planned_module *module)
{
    return install(module, true) && install(module, false);
}

uintptr_t exit_destination(const struct tap *exit)
{
    int32_t distance;
    memcpy(&distance, exit->code + EXIT_OPCODE_SIZE, sizeof distance);
    return *(const uintptr_t *)(exit->address + sizeof distance + distance);
}

/* Whether a jump to a stub is there, or in a PLT entry that is there. */
static bool leads_to_stub(struct checked_memory *memory, uintptr_t at)
{
    enum { MOLD_INDEX_LOAD = 0xbb41, MOLD_INDEX_LOAD_SIZE = 6 };
    if (checked_or_zero(memory, at, 2) == MOLD_INDEX_LOAD)
        at += MOLD_INDEX_LOAD_SIZE;
    at += checked_or_zero(memory, at, 1) == BND_PREFIX;
    at += checked_or_zero(memory, at, 1) == ADDRESS_SIZE_PREFIX;
    if (checked_or_zero(memory, at, 1) == (uint8_t)*SHORT_JUMP)
        at += SHORT_JUMP_SIZE + (int8_t)checked_or_zero(memory, at + 1, 1);
    return checked_or_zero(memory, at, 1) == (uint8_t)*JUMP &&
           checked_readable(memory, at + JUMP_SIZE - 1) &&
           stub_area_at(branch_target(at + JUMP_SIZE));
}

bool code_counts_its_calls(uintptr_t entry)
{
    static struct checked_memory memory;
    static struct hooked_function function;
    checked_begin(&memory, LONG_MAX);
    if (!checked_readable(&memory, entry) || !checked_readable(&memory, entry + strlen(ENDBR)))
        return false;
    return leads_to_stub(&memory, entry + (code_has_endbr(entry) ? strlen(ENDBR) : 0)) ||
           hooked_function_read(&memory, entry, &function);
}
