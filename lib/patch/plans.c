#include "plans.h"

#include "area.h"
#include "code.h"
#include "left_out.h"
#include "os/compiler.h"
#include "os/image_identity.h"
#include "os/kernel.h"
#include "os/libc.h"
#include "os/load_notice.h"
#include "os/process.h"
#include "os/process_status.h"
#include "os/text.h"
#include "permission.h"
#include "planner.h"
#include "taps.h"
#include "wanted.h"

#include <stdatomic.h>
#include <string.h>

static struct unplanned_image *_Atomic unplanned;

static bool has_failed(const struct image *image)
{
    const struct unplanned_image *known = unplanned;
    while (known && strcmp(known->path, image->path) != 0)
        known = known->next;
    return known != NULL;
}

static struct unplanned_image *new_failure(const struct image *image, const char *reason)
{
    size_t path_size = strlen(image->path) + 1;
    struct unplanned_image *entry = kernel_map(sizeof *entry + path_size);
    if (!entry)
        return NULL;
    struct text hex = TEXT_IN(entry->build_id);
    image_add_build_id(&hex, image);
    memcpy(entry->path, image->path, path_size);
    entry->reason = reason;
    return entry;
}

static void list_failure(struct unplanned_image *entry)
{
    if (!entry)
        return;
    entry->next = unplanned;
    while (!atomic_compare_exchange_weak(&unplanned, &entry->next, entry))
        continue;
}

/* Not all unloading goes through the runtime's dlclose. `newcomer` has just given its notice. */
static void find_lost_modules(const struct image *newcomer)
{
    for (struct planned_module *each = READ_SHARED(planned_modules); each; each = each->next) {
        enum planned_state loaded = PLANNED_LOADED;
        bool is_back = newcomer && newcomer->segments == each->segments && each->has_given_notice;
        if (each->state == loaded && (is_back || !planned_module_is_mapped(each)) &&
            atomic_compare_exchange_strong(&each->state, &loaded, PLANNED_LOST))
            list_failure(each->loss);
    }
}

/* That one's counts are still under these addresses. */
static bool replaces_lost_module(const struct image *image)
{
    for (struct planned_module *each = READ_SHARED(planned_modules); each; each = each->next)
        if (each->state == PLANNED_LOST && each->code_start < image->code_end &&
            image->code_start < each->code_end)
            return true;
    return false;
}

const struct unplanned_image *unplanned_images(void)
{
    find_lost_modules(NULL);
    return unplanned;
}

static bool is_code(const struct image *image, struct code_range range)
{
    FOR_EACH_SEGMENT(segment, image) {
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
    module->code_start = image->code_start;
    module->code_end = image->code_end;
    module->loss = new_failure(image, "it was unloaded without the runtime's dlclose");
    for (size_t i = 0; i < plan->tap_count; i++) {
        module->taps[i].planned = &plan_taps(plan)[i];
        module->taps[i].address = image->bias + plan_taps(plan)[i].address;
    }
    WRITE_SHARED(planned_modules, module);
    return module;
}

/* glibc starts a preloaded library last, so it is a notice that starts the runtime. */
static bool may_have_run_unseen(const struct image *image)
{
    return glibc_minor_version() && image->segments != executable_image.segments &&
           image_dynamic_value(image, DT_INIT_ARRAY) && !load_notice_comes_for(image);
}

/* Returns why not, or NULL. */
static const char *apply(const struct image *image, const struct plan *plan, bool may_be_in_use)
{
    if (may_be_in_use && !code_runs_alone() && process_status_number("\nThreads:\t") != 1)
        return "the program had threads before the runtime could start";
    if (may_be_in_use && may_have_run_unseen(image))
        return "it has no _init, so its constructors may have run before the runtime";
    if (!has_planned_code(image, plan))
        return "its code differs from the file's, as it does under a breakpoint or a uprobe";
    struct planned_module *module = earlier_load(image, plan);
    if (!module && !(module = new_module(image, plan)))
        return "memory has run out";
    module->has_given_notice = false;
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
    left_out_note(image, plan);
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
        list_failure(new_failure(image, failure));
}

static void count_ahead_of_notice(const struct image *library)
{
    if (library_is_wanted(library->path) && !planned_module_of(library) &&
        !planned_module_at(library->code_start, PLANNED_UNLOADING) &&
        !replaces_lost_module(library) && load_notice_comes_for(library))
        count_image(library, false);
}

static void count_new_library(const struct image *library)
{
    find_lost_modules(library);
    if (replaces_lost_module(library) && !has_failed(library))
        list_failure(new_failure(library, "it took the place of a library that was unloaded "
                                          "without the runtime's dlclose"));
    if (library_is_wanted(library->path))
        count_image(library, false);
    struct planned_module *module = planned_module_of(library);
    if (module)
        module->has_given_notice = true;
    if (*planner_patterns())
        load_notice_visit_batch(library, count_ahead_of_notice);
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
        if (image.segments != executable_image.segments && library_is_wanted(image.path))
            count_image(&image, true);
    load_notice_subscribe(&subscription);
}
