#include "executable.h"

#include "os/loader.h"
#include "sections.h"
#include "unwind.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/auxv.h>

enum { SLICES = 8192, SMALLEST_SLICE_SHIFT = 8 };

static struct address_span code;
static struct frame_index functions;
static struct executable_sections sections;

/* The code is cut into equal slices, so that a search by address covers only a few rows. For each:
 * one more than the number of functions before it, or 0 until somebody needs to know. */
static atomic_uint slice_starts[SLICES + 1];
static unsigned slice_shift;

/* The rows are read unchecked later, so they have to lie within the segment. */
static void open_index(struct address_span header)
{
    struct checked_memory memory;
    struct frame_index index;
    checked_begin(&memory, LONG_MAX);
    if (frame_index_open(&memory, header.start, &index) && address_span_holds(header, index.rows) &&
        index.rows % _Alignof(struct index_row) == 0 &&
        index.count <= (header.start + header.size - index.rows) / sizeof(struct index_row))
        functions = index;
}

void executable_learn(void)
{
    const struct image *image = &executable_image;
    code = (struct address_span){image->code_start, image->code_end - image->code_start};
    slice_shift = SMALLEST_SLICE_SHIFT;
    while (code.size >> slice_shift >= SLICES)
        slice_shift++;

    FOR_EACH_SEGMENT(segment, image) {
        if (segment->p_type == PT_GNU_EH_FRAME)
            open_index((struct address_span){image->bias + segment->p_vaddr, segment->p_memsz});
    }
    if (!executable_sections_read("/proc/self/exe", &sections))
        executable_sections_read((const char *)getauxval(AT_EXECFN), &sections);
    /* gcc -static links without an index. */
    if (ARCH_READS_EH_FRAME && !functions.count && sections.eh_frame.size)
        frame_index_build(sections.eh_frame.start, sections.eh_frame.size, &functions);
}

const struct frame_index *executable_index_for(uintptr_t address)
{
    return address_span_holds(code, address) ? &functions : NULL;
}

bool unwind_in_executable_plt(uintptr_t address)
{
    for (unsigned kind = 0; kind < PLT_SECTION_KINDS; kind++)
        if (address_span_holds(sections.plts[kind], address))
            return true;
    return false;
}

static intptr_t distance_of(uintptr_t address)
{
    return (intptr_t)(address - functions.origin);
}

/* The first of the rows from low to high whose function starts at or after the address. */
static size_t first_row_from(uintptr_t address, size_t low, size_t high)
{
    const struct index_row *rows = (const struct index_row *)functions.rows;
    if (low >= high)
        return low;
    for (size_t count = high - low; count > 1; count -= count / 2)
        low += rows[low + count / 2 - 1].code < distance_of(address) ? count / 2 : 0;
    return low + (rows[low].code < distance_of(address));
}

static size_t first_row_of_slice(size_t slice)
{
    unsigned known = atomic_load_explicit(&slice_starts[slice], memory_order_relaxed);
    if (!known) {
        known = 1 + first_row_from(code.start + (slice << slice_shift), 0, functions.count);
        atomic_store_explicit(&slice_starts[slice], known, memory_order_relaxed);
    }
    return known - 1;
}

bool unwind_function_starts_at(uintptr_t address)
{
    if (!functions.count || !address_span_holds(code, address))
        return false;
    size_t slice = (address - code.start) >> slice_shift;
    size_t row = first_row_from(address, first_row_of_slice(slice), first_row_of_slice(slice + 1));
    return row < functions.count &&
           ((const struct index_row *)functions.rows)[row].code == distance_of(address);
}
