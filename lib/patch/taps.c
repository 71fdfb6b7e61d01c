#include "taps.h"

#include "os/compiler.h"
#include "os/symbols.h"

struct planned_module *planned_modules;

static bool holds_code(const struct planned_module *module, uintptr_t address)
{
    for (size_t i = 0; i < module->plan->range_count; i++)
        if (address - module->bias - module->plan->ranges[i].address < module->plan->ranges[i].size)
            return true;
    return false;
}

struct planned_module *planned_module_at(uintptr_t address, enum planned_state state)
{
    struct planned_module *module = READ_SHARED(planned_modules);
    while (module && (module->state != state || !holds_code(module, address)))
        module = module->next;
    return module;
}

struct planned_module *planned_module_of(const struct image *image)
{
    struct planned_module *module = READ_SHARED(planned_modules);
    while (module && (module->state != PLANNED_LOADED || module->segments != image->segments))
        module = module->next;
    return module;
}

bool planned_module_is_mapped(const struct planned_module *module)
{
    struct image image;
    return image_at(module->code_start, &image) && image.segments == module->segments &&
           image.code_end == module->code_end;
}

const struct tap *tap_of(const struct planned_module *module, uintptr_t callee)
{
    for (size_t low = 0, high = module ? module->plan->tap_count : 0; low < high;) {
        const struct tap *middle = &module->taps[(low + high) / 2];
        if (middle->address == callee - 1)
            return middle;
        if (middle->address < callee)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return NULL;
}

/* memcpy leads to one of several variants, which have no name in a stripped libc. */
static uintptr_t named_function(uintptr_t destination, const char *name)
{
    struct image image;
    const ElfW(Sym) *symbol =
        image_at(destination, &image) ? image_definition(&image, name, NULL) : NULL;
    bool has_variants = symbol && ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
    return has_variants ? image.bias + symbol->st_value : destination;
}

/* With the interposers, which lie outside the runtime's range. */
static bool is_our_library(const struct image *image)
{
    return image_holds_code(image, (uintptr_t)runtime_code_start) &&
           image->segments != executable_image.segments;
}

/* The runtime stands in front of some of libc's functions. 0 for one that is only its own. */
static uintptr_t behind_runtime(const char *name)
{
    struct image image;
    for (struct start_up_walk walk = {0}; start_up_next_image(&walk, &image);) {
        const ElfW(Sym) *symbol = image_definition(&image, name, NULL);
        if (symbol && !is_our_library(&image))
            return image.bias + symbol->st_value;
    }
    return 0;
}

static uintptr_t callee_of_exit(const struct planned_module *module, const struct tap *exit)
{
    const char *name = (const char *)(module->bias + exit->planned->import_name);
    uintptr_t destination = exit_destination(exit);
    struct image image;
    if (image_at(destination, &image) && is_our_library(&image))
        destination = behind_runtime(name);
    if (!destination || code_counts_its_calls(destination))
        return 0;
    return named_function(destination, name) + 1;
}

uint64_t callee_behind_exit(uint64_t callee)
{
    if (!READ_SHARED(planned_modules))
        return callee;
    const struct planned_module *module = planned_module_at(callee - 1, PLANNED_LOADED);
    const struct tap *tap =
        tap_of(module ? module : planned_module_at(callee - 1, PLANNED_UNLOADING), callee);
    if (!tap || !tap_is_exit(tap))
        return callee;
    if (!module)
        return tap->last_callee;
    return planned_module_is_mapped(module) ? callee_of_exit(module, tap) : 0;
}

void taps_begin_unload(uintptr_t address, pid_t thread_id)
{
    struct image library;
    bool may_be_planned = READ_SHARED(planned_modules) && library_image_at(address, &library);
    struct planned_module *module = may_be_planned ? planned_module_of(&library) : NULL;
    if (!module)
        return;
    for (size_t i = 0; i < module->plan->tap_count; i++)
        if (tap_is_exit(&module->taps[i]))
            module->taps[i].last_callee = callee_of_exit(module, &module->taps[i]);
    module->unloading_thread = thread_id;
    module->state = PLANNED_UNLOADING;
}

void taps_end_unload(pid_t thread_id)
{
    for (struct planned_module *each = READ_SHARED(planned_modules); each; each = each->next)
        if (each->state == PLANNED_UNLOADING && each->unloading_thread == thread_id)
            each->state = PLANNED_GONE;
}
