#include "hook_site.h"

#include "hook_call.h"
#include "hooks.h"
#include "os/symbols.h"

#include <limits.h>
#include <string.h>

static bool is_defined_by_program(const char *name)
{
    const ElfW(Sym) *symbol = image_definition(&executable_image, name, NULL);
    return symbol && !in_runtime(executable_image.bias + symbol->st_value);
}

struct import_notes {
    struct hook_search *search;
    bool has_hook;
};

static bool note_import(void *closure, const struct import *import)
{
    struct import_notes *notes = closure;
    struct hook_search *search = notes->search;
    if (!hook_named(import->name) || is_defined_by_program(import->name))
        return false;
    notes->has_hook = true;
    if (import->is_for_plt && search->unbound_count < HOOK_SEARCH_MOST_SLOTS)
        search->unbound_slots[search->unbound_count++] = (uintptr_t)import->slot;
    return false;
}

bool hook_search_begin(struct hook_search *search, const struct image *image)
{
    struct import_notes notes = {.search = search};
    checked_begin(&search->memory, LONG_MAX);
    search->unbound_count = 0;
    search->known_target = 0;
    image_search_imports(image, note_import, &notes);
    bool holds_runtime = image_holds_code(image, (uintptr_t)runtime_code_start);
    return notes.has_hook || (holds_runtime && image == &executable_image);
}

static bool leads_to_hook(struct hook_search *search, const struct call_instruction *call)
{
    uintptr_t slot = 0;
    if (hook_at(call_destination(&search->memory, call, &slot)))
        return true;
    for (unsigned i = 0; i < search->unbound_count; i++)
        if (slot == search->unbound_slots[i])
            return true;
    return false;
}

bool hook_search_function(struct hook_search *search, uintptr_t entry, uintptr_t end,
                          struct hook_site *site)
{
    struct prologue prologue;
    if (!prologue_decode((const uint8_t *)entry, end - entry, entry, &prologue))
        return false;
    if (prologue.call.target != search->known_target && !leads_to_hook(search, &prologue.call))
        return false;
    search->known_target = prologue.call.target;
    site->address = entry + prologue.call_start;
    site->size = prologue.call.size;
    memcpy(site->call, (const void *)site->address, site->size);
    return true;
}

void hook_site_no_op(const struct hook_site *site, uint8_t bytes[HOOK_SITE_MOST_BYTES])
{
    enum { CALL_INDIRECT = 0xff, COMPARE_EDX = 0x3b, TEST_EAX = 0xa9, DIRECT_CALL_SIZE = 5 };
    memcpy(bytes, site->call, site->size);
    if (bytes[0] == CALL_INDIRECT)
        bytes[0] = COMPARE_EDX; /* with the GOT's slot */
    else
        bytes[site->size - DIRECT_CALL_SIZE] = TEST_EAX; /* against the call's distance */
}
