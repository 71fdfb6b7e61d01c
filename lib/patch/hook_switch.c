#include "hook_switch.h"

#include "code.h"
#include "hook_site.h"
#include "journal.h"
#include "os/compiler.h"
#include "os/kernel.h"
#include "os/symbols.h"
#include "permission.h"
#include "unwind/modules.h"

#include <string.h>

/* The sites in one segment of code, in order of address. */
struct switched_segment {
    struct switched_segment *next;
    uintptr_t image_start, image_end;
    size_t mapped_size, count;
    struct hook_site sites[];
};

static struct switched_segment *segments;
static size_t total_switched;

static struct switched_segment **find_segment(uintptr_t address_in_image)
{
    struct switched_segment **link = &segments;
    while (*link &&
           (address_in_image < (*link)->image_start || address_in_image >= (*link)->image_end))
        link = &(*link)->next;
    return link;
}

static void drop_segment(struct switched_segment **link)
{
    struct switched_segment *segment = *link;
    *link = segment->next;
    journal_forget(segment->image_start, segment->image_end);
    kernel_unmap(segment, segment->mapped_size);
}

static size_t span_of_sites(const struct switched_segment *segment)
{
    const struct hook_site *last = &segment->sites[segment->count - 1];
    return last->address + last->size - segment->sites[0].address;
}

static void find_sites(struct hook_search *search, const struct frame_index *index, uintptr_t start,
                       uintptr_t end, struct switched_segment *segment)
{
    for (size_t i = 0; i < index->count; i++) {
        uintptr_t row = index->rows + i * sizeof(struct index_row);
        uintptr_t entry =
            index->origin + (int32_t)CHECKED_MEMBER(&search->memory, row, struct index_row, code);
        struct hook_site *site = &segment->sites[segment->count];
        if (entry < start || entry >= end || !hook_search_function(search, entry, end, site))
            continue;
        segment->count++;
        start = site->address + site->size;
    }
}

static size_t make_no_ops(const struct switched_segment *segment)
{
    size_t changed = 0;
    uintptr_t start = segment->sites[0].address;
    /* None of the executable has run yet. A library may have, if the runtime is from the archive.
     */
    bool (*open_code)(uintptr_t, size_t) = in_executable(start) ? code_open_unused : code_open;
    if (!code_begin())
        return 0;
    /* The first call is quick while there is one thread, and shows that standby can be ended. */
    if ((total_switched || code_sync_cores()) && open_code(start, span_of_sites(segment)))
        for (size_t i = 0; i < segment->count; i++) {
            const struct hook_site *site = &segment->sites[i];
            uint8_t no_op[HOOK_SITE_MOST_BYTES];
            hook_site_no_op(site, no_op);
            changed += code_replace(site->address, site->call, no_op, site->size) == CODE_CHANGED;
        }
    code_end();
    return changed;
}

static void find_bounds(const struct image *image, struct switched_segment *segment)
{
    segment->image_start = UINTPTR_MAX;
    FOR_EACH_SEGMENT(next, image) {
        if (next->p_type != PT_LOAD)
            continue;
        if (segment->image_start == UINTPTR_MAX)
            segment->image_start = image->bias + next->p_vaddr;
        segment->image_end = image->bias + next->p_vaddr + next->p_memsz;
    }
}

static void switch_off_segment(struct hook_search *search, const struct image *image,
                               uintptr_t start, uintptr_t end)
{
    struct frame_index index;
    if (!module_index_for(&search->memory, start, &index))
        return;
    size_t size = sizeof(struct switched_segment) + index.count * sizeof(struct hook_site);
    struct switched_segment *segment = kernel_map(size);
    if (!segment)
        return;
    segment->mapped_size = size;
    find_bounds(image, segment);
    find_sites(search, &index, start, end, segment);

    /* Listed before any change, for the child of another thread's fork. */
    segment->next = segments;
    WRITE_SHARED(segments, segment);
    size_t changed = segment->count ? make_no_ops(segment) : 0;
    total_switched += changed;
    if (!changed)
        drop_segment(&segments);
}

static bool is_our_finalizer(void *unused, const struct import *import)
{
    (void)unused;
    return strcmp(import->name, "__cxa_finalize") == 0 && in_runtime(*import->slot);
}

bool hooks_switch_off(const struct image *image)
{
    struct hook_search search;
    if (patch_refusal() || *find_segment(image->code_start) || !hook_search_begin(&search, image))
        return false;
    /* Any other library could be unmapped unannounced. */
    if (image != &executable_image && !image_search_imports(image, is_our_finalizer, NULL))
        return false;
    size_t before = total_switched;
    FOR_EACH_SEGMENT(next, image)
        if (next->p_type == PT_LOAD && next->p_flags == (PF_R | PF_X)) {
            uintptr_t start = image->bias + next->p_vaddr;
            switch_off_segment(&search, image, start, start + next->p_filesz);
        }
    return total_switched != before;
}

void hooks_forget_library(uintptr_t address)
{
    struct switched_segment **link = find_segment(address);
    for (; *link && !in_executable((*link)->sites[0].address); link = find_segment(address))
        drop_segment(link);
}

static bool is_readable(uintptr_t start, size_t size)
{
    for (uintptr_t page = start - start % CHECKED_PAGE_SIZE; page < start + size;
         page += CHECKED_PAGE_SIZE)
        if (!kernel_can_read(page))
            return false;
    return true;
}

/* A site that is as wanted already, or that we have led to a stub, counts as changed. */
static enum code_result switch_site(const struct hook_site *site, bool on)
{
    uint8_t no_op[HOOK_SITE_MOST_BYTES];
    hook_site_no_op(site, no_op);
    const uint8_t *present = on ? no_op : site->call, *wanted = on ? site->call : no_op;
    enum code_result result = code_restore(site->address, present, wanted, site->size);
    if (result == CODE_CHANGED || result == CODE_REFUSED)
        return result;
    bool is_fine = memcmp((void *)site->address, wanted, site->size) == 0 ||
                   journal_has_change_in(site->address, site->address + site->size);
    return is_fine ? CODE_CHANGED : result;
}

static const char *switch_sites(const struct switched_segment *segment, bool on)
{
    const char *failure = NULL;
    /* The program may have unmapped or protected code that it is done with. */
    bool is_whole = is_readable(segment->sites[0].address, span_of_sites(segment));
    /* Otherwise, or if this fails, each page is tried on its own. */
    if (is_whole)
        code_open(segment->sites[0].address, span_of_sites(segment));
    if (!on)
        journal_undo(segment->image_start, segment->image_end);
    /* That may have moved on to other pages. */
    if (!on && is_whole)
        code_open(segment->sites[0].address, span_of_sites(segment));
    for (size_t i = 0; i < segment->count; i++) {
        const struct hook_site *site = &segment->sites[i];
        if (!is_whole && !is_readable(site->address, site->size)) {
            failure = "some of the code can no longer be read";
            continue;
        }
        enum code_result result = switch_site(site, on);
        if (result == CODE_REFUSED)
            return patch_refusal();
        if (result != CODE_CHANGED)
            failure = "something else has changed the code";
    }
    if (on)
        journal_redo(segment->image_start, segment->image_end);
    return failure;
}

const char *hooks_switch_for_now(bool on)
{
    if (!segments)
        return NULL;
    if (!code_begin_restoring())
        return patch_refusal();
    journal_keep(true);
    const char *failure = NULL;
    for (const struct switched_segment *next = segments; next; next = next->next) {
        const char *reason = switch_sites(next, on);
        failure = failure ? failure : reason;
    }
    if (!code_sync_cores())
        failure = patch_refusal();
    code_end();
    return failure;
}

const char *hooks_switch_on(void)
{
    const char *failure = hooks_switch_for_now(true);
    journal_keep(false);
    while (segments)
        drop_segment(&segments);
    return failure;
}

size_t hooks_switched_off(void)
{
    return total_switched;
}
