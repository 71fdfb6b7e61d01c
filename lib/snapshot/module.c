#include "module.h"

#include "os/hash.h"
#include "os/paths.h"
#include "os/text.h"
#include "record/limit.h"
#include "record/pair_table.h"
#include "unwind/unwind.h"

#include <string.h>

/* A parked address is this bit, the module's number, and the link-time address. */
#define PARKED (UINT64_C(1) << 62)
enum { PARKED_NUMBER_SHIFT = 40 };

struct module executable_module;

static struct arena arena;
static struct module *last_module = &executable_module;
static struct pair_table by_identity; /* (identity, 0): module */
static struct pair_table by_number;   /* (number, 0): module */

static struct unloading_library *unloading, *spare_unloadings;

/* The last answers of the dynamic loader. */
static struct module_place recent[64];
static size_t recent_count;

static void describe_segments(struct module *module, const struct image *image)
{
    module->segment_count = 0;
    FOR_EACH_SEGMENT(segment, image) {
        if (!is_code_segment(segment))
            continue;
        if (module->segment_count < MOST_CODE_SEGMENTS)
            module->segments[module->segment_count++] =
                (struct code_segment){segment->p_vaddr, 0, segment->p_offset};
        module->segments[module->segment_count - 1].end = segment->p_vaddr + segment->p_memsz;
    }
}

static void describe(struct module *module, const struct image *image)
{
    struct text build_id = TEXT_IN(module->build_id);
    image_add_build_id(&build_id, image);
    module->path = module->present_path = image->path;
    module->first_bias = image->bias;
    module->code_start = image->code_start - image->bias;
    module->code_end = image->code_end - image->bias;
    describe_segments(module, image);
    uint64_t hash = hash_bytes(image_identity(image), build_id.chars, build_id.length);
    module->identity =
        hash << BUILD_STAMP_SHIFT | build_stamp(module->build_id) >> BUILD_STAMP_SHIFT;
}

static void describe_library(struct module *module, const struct image *image)
{
    describe(module, image);
    module->entry = image_dynamic_value(image, DT_INIT);
}

void modules_prepare(void)
{
    static char first_block[16 << 10];
    arena_begin(&arena, first_block, sizeof first_block);
    describe(&executable_module, &executable_image);
    executable_module.number = 1;
    executable_module.entry = executable_entry - executable_image.bias;
    executable_module.loaded_at = executable_image.code_start;
}

/* gcrt1.o gives the range from the program's start to `etext`, which leaves out other segments. */
void executable_set_timed_range(uintptr_t low, uintptr_t high)
{
    bool is_all = executable_module.segment_count > 1 && high > executable_entry &&
                  (low <= executable_image.code_start || low == executable_entry);
    executable_module.timed_start = is_all ? 0 : low;
    executable_module.timed_end = is_all ? UINTPTR_MAX : high;
}

void module_set_present_path(struct module *module, const char *path)
{
    size_t size = strlen(path) + 1;
    char *copy = strcmp(path, module->present_path) != 0 ? arena_take(&arena, size) : NULL;
    if (copy)
        module->present_path = memcpy(copy, path, size);
}

/* Finds the library's module, or lists a new one unless `most` libraries have one already. */
static struct module *module_like(const struct module *description, unsigned most)
{
    struct module *module = pair_object(pair_table_find(&by_identity, description->identity, 0));
    if (module)
        return module;
    if (last_module->number > most) {
        limit_note(LIMIT_LIBRARIES);
        return NULL;
    }
    unsigned number = last_module->number + 1;
    const char *path = path_made_absolute(description->path);
    struct pair_entry *identified = pair_table_get(&by_identity, &arena, description->identity, 0);
    struct pair_entry *numbered = pair_table_get(&by_number, &arena, number, 0);
    if (!identified || !numbered ||
        !(module = arena_take(&arena, sizeof *module + strlen(path) + 1)))
        return NULL;
    *module = *description;
    module->path = module->present_path = memcpy(module + 1, path, strlen(path) + 1);
    module->number = number;
    identified->count = numbered->count = (uintptr_t)module;
    last_module->next = module;
    last_module = module;
    return module;
}

static bool holds(const struct module_place *place, uint64_t address)
{
    return address >= place->start && address < place->end;
}

static bool ask_loader(uintptr_t address, struct module_place *place)
{
    static struct module description;
    struct image image;
    if (!library_image_at(address, &image))
        return false;
    describe_library(&description, &image);
    *place = (struct module_place){module_like(&description, MOST_LIBRARY_FILES), image.code_start,
                                   image.code_end};
    if (place->module)
        place->module->loaded_at = image.code_start;
    return true;
}

/* A library in which nothing was recorded never gets a module. */
static const struct module_place *place_with_module(struct unloading_library *library)
{
    if (!library->place.module)
        library->place.module = module_like(&library->description, MOST_UNLOADED_LIBRARIES);
    return &library->place;
}

static const struct module_place *place_of(uintptr_t address)
{
    for (struct unloading_library *library = unloading; library; library = library->next)
        if (holds(&library->place, address))
            return place_with_module(library);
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
    for (struct module *library = executable_module.next; library; library = library->next)
        library->loaded_at = 0;
    recent_count = 0;
}

struct module *library_of(uint64_t address, uintptr_t *link_address)
{
    if (address >> 62 == PARKED >> 62) {
        *link_address = address & ((UINT64_C(1) << PARKED_NUMBER_SHIFT) - 1);
        return pair_object(
            pair_table_find(&by_number, (address - PARKED) >> PARKED_NUMBER_SHIFT, 0));
    }
    const struct module_place *place = address < ADDRESS_OTHER ? place_of(address) : NULL;
    if (!place || !place->module)
        return NULL;
    *link_address = address - place->start + place->module->code_start;
    return place->module;
}

uint64_t parked_address(struct unloading_library *library, uint64_t address)
{
    if (!holds(&library->place, address))
        return address;
    const struct module *module = place_with_module(library)->module;
    if (!module)
        return ADDRESS_OTHER;
    uint64_t link_address = address - library->place.start + module->code_start;
    return PARKED | (uint64_t)module->number << PARKED_NUMBER_SHIFT | link_address;
}

struct unloading_library *module_begin_unload(uintptr_t address, pid_t thread_id)
{
    struct unloading_library *library = spare_unloadings;
    struct image image;
    if (!library_image_at(address, &image) || image.code_start == image.code_end)
        return NULL;
    if (library)
        spare_unloadings = library->next;
    else if (!(library = arena_take(&arena, sizeof *library)))
        return NULL;
    library->place = (struct module_place){NULL, image.code_start, image.code_end};
    library->thread_id = thread_id;
    library->is_unmapped = false;
    library->description = (struct module){0};
    describe_library(&library->description, &image);
    struct text path = TEXT_IN(library->path);
    text_add(&path, image.path);
    library->description.path = library->path;
    library->next = unloading;
    unloading = library;
    return library;
}

struct unloading_library *module_end_unload(pid_t thread_id)
{
    for (struct unloading_library **link = &unloading; *link; link = &(*link)->next) {
        struct unloading_library *library = *link;
        if (library->thread_id != thread_id)
            continue;
        library->is_unmapped = true;
        *link = library->next;
        library->next = spare_unloadings;
        spare_unloadings = library;
        return library;
    }
    return NULL;
}

void modules_after_fork(void)
{
    /* Another thread may have been changing the lists. */
    unloading = spare_unloadings = NULL;
    executable_module.next = NULL;
    last_module = &executable_module;
    by_identity = by_number = (struct pair_table){0};
    arena = (struct arena){0};
}
