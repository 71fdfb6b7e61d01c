/* The branches that were turned to stubs while a window had suspended standby. They are turned back
 * when it closes, so that standby is as cheap as before, and forward again for the next window.
 * Stubs are never freed, so either is as safe as the first change. */
#ifndef GMON2_PATCH_JOURNAL_H
#define GMON2_PATCH_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool journal_is_kept(void);

/* For the holder of the code lock, after a code_replace. A change that finds no room just stays. */
void journal_note(uintptr_t address, const void *old_bytes, const void *new_bytes, size_t size);

/* The rest is for holders of the profile lock. */

void journal_keep(bool is_wanted);

/* Both also need the code lock, and act on the changes within a range. */
void journal_undo(uintptr_t start, uintptr_t end);
void journal_redo(uintptr_t start, uintptr_t end);

bool journal_has_change_in(uintptr_t start, uintptr_t end);

/* Before other code can come to the range. */
void journal_forget(uintptr_t start, uintptr_t end);

#endif
