#include "module.h"

#include "os/arena.h"
#include "os/compiler.h"
#include "os/hash.h"
#include "os/paths.h"
#include "unwind/unwind.h"

#include <string.h>

#define PARKED (UINT64_C(1) << 62)
enum { PARKED_NUMBER_SHIFT = 40 };

struct module executable_module;

static struct arena arena;
static struct module_place *unloading, *spare_places;

static struct module_place recent[64];
static size_t recent_count;

static void describe(struct module *module, const struct image *image)
{
    const unsigned char *build_id = NULL;
    size_t size = image_note(image, "GNU", NT_GNU_BUILD_ID, &build_id);
    module->build_id_size = size <= BUILD_ID_MAX_SIZE ? size : 0;
    if (size)
        memcpy(module->build_id, build_id, module->build_id_size);
    module->first_bias = image->bias;
    module->code_start = image->code_start - image->bias;
    module->code_end = image->code_end - image->bias;
    module->code_file_offset = image->code_file_offset;
    uint64_t identity = hash_bytes(module->code_end, image->path, strlen(image->path));
    module->identity = hash_bytes(identity, module->build_id, module->build_id_size);
}

void modules_prepare(void)
{
    static char first_block[8192];
    arena_begin(&arena, first_block, sizeof first_block);
    describe(&executable_module, &executable_image);
    executable_module.number = 1;
    executable_module.path = executable_image.path;
    executable_module.entry = executable_entry - executable_image.bias;
}

static struct module *module_for_image(const struct image *image)
{
    static struct module candidate;
    describe(&candidate, image);
    struct module *last = &executable_module;
    for (; last->next; last = last->next)
        if (last->next->identity == candidate.identity)
            return last->next;

    const char *path = path_made_absolute(image->path);
    struct module *module = arena_take(&arena, sizeof *module + strlen(path) + 1);
    if (!module)
        return NULL;
    *module = candidate;
    module->path = memcpy(module + 1, path, strlen(path) + 1);
    module->number = last->number + 1;
    /* gprof needs a symbol there, and _init is the one that every library has. */
    uintptr_t init = image_dynamic_value(image, DT_INIT);
    module->entry = init ? init : module->code_start;
    last->next = module;
    return module;
}

static bool holds(const struct module_place *place, uint64_t address)
{
    return address >= place->start && address < place->end;
}

static bool ask_loader(uintptr_t address, struct module_place *place)
{
    struct image image;
    if (!library_image_at(address, &image))
        return false;
    *place = (struct module_place){
        .module = module_for_image(&image), .start = image.code_start, .end = image.code_end};
    return place->module != NULL;
}

static const struct module_place *place_of(uintptr_t address)
{
    for (const struct module_place *place = unloading; place; place = place->next)
        if (holds(place, address))
            return place;
    for (size_t i = 0; i < recent_count; i++)
        if (holds(&recent[i], address))
            return &recent[i];
    if (recent_count == LENGTH_OF(recent))
        recent_count = 0;
    struct module_place *place = &recent[recent_count];
    if (!ask_loader(address, place) || !holds(place, address))
        return NULL;
    recent_count++;
    return place;
}

bool module_function_may_start_at(const struct module *module, uint64_t address)
{
    return !ARCH_HAS_EH_FRAME_BY_DEFAULT ||
           (module == &executable_module && unwind_function_starts_at(address));
}

void modules_forget_places(void)
{
    recent_count = 0;
}

struct module *library_of(uint64_t address, uintptr_t *link_address)
{
    if (address >> 62 == PARKED >> 62) {
        *link_address = address & ((UINT64_C(1) << PARKED_NUMBER_SHIFT) - 1);
        struct module *module = &executable_module;
        while (module && module->number != (address - PARKED) >> PARKED_NUMBER_SHIFT)
            module = module->next;
        return module;
    }
    const struct module_place *place = place_of(address);
    if (!place)
        return NULL;
    *link_address = address - place->start + place->module->code_start;
    return place->module;
}

uint64_t parked_address(const struct module_place *place, uint64_t address)
{
    if (!holds(place, address))
        return address;
    uint64_t link_address = address - place->start + place->module->code_start;
    return PARKED | (uint64_t)place->module->number << PARKED_NUMBER_SHIFT | link_address;
}

const struct module_place *module_begin_unload(uintptr_t address, pid_t thread_id)
{
    struct module_place found, *place = spare_places;
    if (!ask_loader(address, &found))
        return NULL;
    if (place)
        spare_places = place->next;
    else if (!(place = arena_take(&arena, sizeof *place)))
        return NULL;
    *place = found;
    place->unloading_thread = thread_id;
    place->next = unloading;
    unloading = place;
    return place;
}

bool module_end_unload(pid_t thread_id, struct module_place *place)
{
    for (struct module_place **link = &unloading; *link; link = &(*link)->next) {
        struct module_place *found = *link;
        if (found->unloading_thread != thread_id)
            continue;
        *place = *found;
        place->is_unmapped = true;
        *link = found->next;
        found->next = spare_places;
        spare_places = found;
        return true;
    }
    return false;
}

void modules_after_fork(void)
{
    /* Another thread may have been changing the lists. */
    unloading = spare_places = NULL;
    executable_module.next = NULL;
    arena = (struct arena){0};
}
