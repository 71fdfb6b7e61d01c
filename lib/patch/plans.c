#include "plans.h"

#include "area.h"
#include "code.h"
#include "gaps.h"
#include "os/compiler.h"
#include "os/image_identity.h"
#include "os/kernel.h"
#include "os/load_notice.h"
#include "os/process.h"
#include "os/process_status.h"
#include "os/text.h"
#include "permission.h"
#include "planner.h"
#include "taps.h"

#include <string.h>

static struct unplanned_image *unplanned;

const struct unplanned_image *unplanned_images(void)
{
    return READ_SHARED(unplanned);
}

static bool has_failed(const struct image *image)
{
    const struct unplanned_image *known = unplanned;
    while (known && strcmp(known->path, image->path) != 0)
        known = known->next;
    return known != NULL;
}

static void note_failure(const struct image *image, const char *reason)
{
    size_t path_size = strlen(image->path) + 1;
    struct unplanned_image *entry = kernel_map(sizeof *entry + path_size);
    if (!entry)
        return;
    struct text hex = TEXT_IN(entry->build_id);
    image_add_build_id(&hex, image);
    memcpy(entry->path, image->path, path_size);
    entry->reason = reason;
    entry->next = unplanned;
    WRITE_SHARED(unplanned, entry);
}

static bool is_code(const struct image *image, struct code_range range)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
            range.address >= segment->p_vaddr &&
            (uint64_t)range.address + range.size <= segment->p_vaddr + segment->p_filesz)
            return true;
    }
    return false;
}

/* Any byte could be a branch into what is about to be moved. */
static bool has_planned_code(const struct image *image, const struct plan *plan)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < plan->range_count; i++) {
        struct code_range range = plan->ranges[i];
        if (!is_code(image, range))
            return false;
        hash = plan_hash(hash, (const uint8_t *)(image->bias + range.address), range.size);
    }
    return hash == plan->code_hash;
}

static struct planned_module *earlier_load(const struct image *image, const struct plan *plan)
{
    for (struct planned_module *module = planned_modules; module; module = module->next)
        if (module->state == PLANNED_GONE && module->bias == image->bias &&
            module->segments == image->segments && memcmp(module->plan, plan, sizeof *plan) == 0 &&
            memcmp(module->plan, plan, plan_size(plan)) == 0)
            return module;
    return NULL;
}

static struct planned_module *new_module(const struct image *image, const struct plan *plan)
{
    struct planned_module *module =
        kernel_map(sizeof *module + plan->tap_count * sizeof *module->taps);
    if (!module)
        return NULL;
    module->next = planned_modules;
    module->plan = plan;
    module->bias = image->bias;
    module->segments = image->segments;
    for (size_t i = 0; i < plan->tap_count; i++) {
        module->taps[i].planned = &plan_taps(plan)[i];
        module->taps[i].address = image->bias + plan_taps(plan)[i].address;
    }
    WRITE_SHARED(planned_modules, module);
    return module;
}

/* Returns why not, or NULL. */
static const char *apply(const struct image *image, const struct plan *plan, bool may_be_in_use)
{
    if (may_be_in_use && !code_runs_alone() && process_status_number("\nThreads:\t") != 1)
        return "the program had threads before the runtime could start";
    if (!has_planned_code(image, plan))
        return "its code differs from the file's, as it does under a breakpoint or a uprobe";
    struct planned_module *module = earlier_load(image, plan);
    if (!module && !(module = new_module(image, plan)))
        return "memory has run out";
    module->state = PLANNED_LOADED;
    if (taps_install(module))
        return NULL;
    return patch_refusal() ? patch_refusal() : "there is no room for stubs near it";
}

static const char *refusal(void)
{
    return patch_refusal() ? patch_refusal() : "the process shares its memory with another";
}

static const char *plan_and_apply(const struct image *image, bool may_be_in_use)
{
    /* Under a filter, even asking may be deadly. */
    if (!code_begin())
        return refusal();
    code_end();
    /* A moved call is made by a push and a jump. */
    if (arch_shadow_stack_pointer())
        return "the program has a shadow stack";
    struct plan *plan = planner_ask(image->path);
    if (!plan)
        return "gmon2 record could not be reached, or could not read the file";
    gaps_note(image, plan);
    const char *failure = NULL;
    if (plan->tap_count && code_begin()) {
        failure = apply(image, plan, may_be_in_use);
        code_end();
    } else if (plan->tap_count) {
        failure = refusal();
    }
    if (!planned_modules || planned_modules->plan != plan)
        kernel_unmap(plan, plan_size(plan));
    return failure;
}

static void count_image(const struct image *image, bool may_be_in_use)
{
    if (!in_owner_process() || planned_module_of(image) || has_failed(image))
        return;
    const char *failure = plan_and_apply(image, may_be_in_use);
    if (failure)
        note_failure(image, failure);
}

static void count_new_library(const struct image *library)
{
    if (planner_wants_library(library->path))
        count_image(library, false);
}

void plans_prepare(void)
{
    static struct load_subscription subscription = {.handler = count_new_library};
    if (!planner_is_present())
        return;
    areas_are_needed = true;
    count_image(&executable_image, true);
    struct image image;
    for (struct start_up_walk walk = {0}; start_up_next_image(&walk, &image);)
        if (image.segments != executable_image.segments && planner_wants_library(image.path))
            count_image(&image, true);
    load_notice_subscribe(&subscription);
}
