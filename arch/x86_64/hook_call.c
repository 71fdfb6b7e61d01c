#include "hook_call.h"

#include "hooks.h"
#include "os/compiler.h"
#include "unwind/fde.h"
#include "unwind/modules.h"
#include "unwind/stub_origin.h"

#include <string.h>

/* Returns how many of the bytes could be read. */
static size_t copy_code(struct checked_memory *memory, uintptr_t address, uint8_t *copy,
                        size_t size)
{
    if (!checked_readable(memory, address))
        return 0;
    if (!checked_readable(memory, address + size - 1))
        size = CHECKED_PAGE_SIZE - address % CHECKED_PAGE_SIZE;
    memcpy(copy, (const void *)address, size);
    return size;
}

uintptr_t slot_of_plt_entry(struct checked_memory *memory, uintptr_t address)
{
    uint8_t code[17] = {0};
    size_t size = copy_code(memory, address, code, sizeof code), at = 0;
    if (memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0) /* endbr64 */
        at += 4;
    if (code[at] == 0x41 && code[at + 1] == 0xbb) /* mold's mov $index, %r11d */
        at += 6;
    if (code[at] == 0xf2) /* bnd */
        at++;
    if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
        return 0;
    int32_t distance;
    memcpy(&distance, code + at + 2, sizeof distance);
    return address + at + 6 + distance;
}

uintptr_t code_destination(struct checked_memory *memory, uintptr_t address, uintptr_t *last_slot)
{
    /* A library's entry may lead to that of an executable without PIE. */
    enum { MOST_ENTRIES = 2 };
    for (int passed = 0; passed < MOST_ENTRIES && !hook_at(address); passed++) {
        uintptr_t slot = slot_of_plt_entry(memory, address);
        if (!slot || !checked_word(memory, slot, &address))
            break;
        if (last_slot)
            *last_slot = slot;
    }
    return address;
}

uintptr_t call_destination(struct checked_memory *memory, const struct call_instruction *call,
                           uintptr_t *last_slot)
{
    uintptr_t address = call->target;
    if (call->is_indirect) {
        address = checked_or_zero(memory, call->target, sizeof address);
        if (last_slot)
            *last_slot = call->target;
    }
    return code_destination(memory, address, last_slot);
}

enum hook_kind hook_at(uintptr_t address)
{
    if (address == (uintptr_t)own_mcount)
        return HOOK_MCOUNT;
    return address == (uintptr_t)own_fentry ? HOOK_FENTRY : HOOK_NONE;
}

uintptr_t hook_address(enum hook_kind hook)
{
    return hook == HOOK_MCOUNT ? (uintptr_t)own_mcount : (uintptr_t)own_fentry;
}

bool function_read(struct checked_memory *memory, uintptr_t entry, struct hooked_function *function)
{
    size_t size = copy_code(memory, entry, function->code, sizeof function->code);
    function->entry = entry;
    return prologue_decode(function->code, size, entry, &function->prologue);
}

bool hooked_function_read(struct checked_memory *memory, uintptr_t entry,
                          struct hooked_function *function)
{
    const struct prologue *prologue = &function->prologue;
    if (!function_read(memory, entry, function))
        return false;
    function->hook = hook_at(address_behind_stub(call_destination(memory, &prologue->call, NULL)));
    if (function->hook == HOOK_FENTRY)
        return prologue->call_start == prologue->copy_start;
    return function->hook == HOOK_MCOUNT && prologue_last_step(prologue).has_frame;
}

bool hooked_function_find(struct checked_memory *memory, uintptr_t hook_return,
                          struct hooked_function *function)
{
    struct frame_index index;
    struct fde fde;
    if (!module_index_for(memory, hook_return - 1, &index))
        return false;
    uintptr_t record = frame_index_find(memory, &index, hook_return - 1);
    return record && fde_parse(memory, record, &fde) &&
           hooked_function_read(memory, fde.code_start, function) &&
           fde.code_start + prologue_size(&function->prologue) == hook_return;
}
