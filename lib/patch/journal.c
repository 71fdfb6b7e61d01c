#include "journal.h"

#include "code.h"
#include "os/kernel.h"
#include "unwind/memory.h"

#include <string.h>

enum { MOST_CHANGES = 1 << 15, MOST_CHANGED_BYTES = 6 };

static struct change {
    uintptr_t address; /* 0 once it is forgotten */
    uint8_t before[MOST_CHANGED_BYTES], after[MOST_CHANGED_BYTES], size;
    bool is_undone;
} * changes;
static _Atomic size_t change_count;
static _Atomic bool is_kept;

void journal_keep(bool is_wanted)
{
    is_kept = is_wanted;
}

bool journal_is_kept(void)
{
    return is_kept;
}

void journal_note(uintptr_t address, const void *old_bytes, const void *new_bytes, size_t size)
{
    if (!is_kept || change_count == MOST_CHANGES || size > MOST_CHANGED_BYTES ||
        (!changes && !(changes = kernel_map(MOST_CHANGES * sizeof *changes))))
        return;
    struct change *change = &changes[change_count];
    *change = (struct change){address, .size = (uint8_t)size};
    memcpy(change->before, old_bytes, size);
    memcpy(change->after, new_bytes, size);
    change_count++;
}

static bool is_within(const struct change *change, uintptr_t start, uintptr_t end)
{
    return change->address >= start && change->address < end;
}

/* The program may have unmapped code that it is done with. */
static bool replace(const struct change *change, const uint8_t *from, const uint8_t *to)
{
    const uintptr_t page = -(uintptr_t)CHECKED_PAGE_SIZE;
    return kernel_can_read(change->address & page) &&
           kernel_can_read((change->address + change->size - 1) & page) &&
           code_replace(change->address, from, to, change->size) == CODE_CHANGED;
}

void journal_undo(uintptr_t start, uintptr_t end)
{
    for (size_t i = change_count; i-- > 0;)
        if (is_within(&changes[i], start, end) && !changes[i].is_undone)
            changes[i].is_undone = replace(&changes[i], changes[i].after, changes[i].before);
}

void journal_redo(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < change_count; i++)
        if (is_within(&changes[i], start, end) && changes[i].is_undone)
            changes[i].is_undone = !replace(&changes[i], changes[i].before, changes[i].after);
}

bool journal_has_change_in(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < change_count; i++)
        if (is_within(&changes[i], start, end) && !changes[i].is_undone)
            return true;
    return false;
}

void journal_forget(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < change_count; i++)
        if (is_within(&changes[i], start, end))
            changes[i].address = 0;
}
