#include "unload.h"

#include "os/compiler.h"
#include "os/process.h"
#include "patch/patcher.h"
#include "patch/taps.h"
#include "profile_lock.h"
#include "snapshot/module_files.h"
#include "snapshot/window_counts.h"
#include "standby.h"
#include "unwind/unwind.h"

static THREAD_LOCAL int closing;

static void park(struct unloading_library *library)
{
    window_counts_park(library);
    archive_library(library);
}

void unload_begin(void)
{
    closing++;
    patcher_pause();
}

/* The loader's lock is held, so no other library can have come to its address yet; once dlclose has
 * returned, one can. */
void unload_note_finalized(uintptr_t library)
{
    standby_note_finalized(library);
    if (!closing || !runtime_is_present() || !in_owner_process())
        return;
    lock_take(&profile_lock);
    taps_begin_unload(library, kernel_thread_id());
    bool may_have_counts = runtime_state() >= RUNTIME_RUNNING || open_windows;
    struct unloading_library *unloading =
        may_have_counts ? module_begin_unload(library, kernel_thread_id()) : NULL;
    if (unloading) {
        park(unloading);
        module_files_note_unload(unloading);
    }
    lock_release(&profile_lock);
    unwind_forget_code();
}

/* Destructors with a priority run later still. */
static void archive_last_calls(void)
{
    struct unloading_library *library;
    lock_take(&profile_lock);
    while ((library = module_end_unload(kernel_thread_id())))
        park(library);
    taps_end_unload(kernel_thread_id());
    lock_release(&profile_lock);
}

void unload_end(void)
{
    patcher_resume();
    if (!--closing && runtime_is_present()) {
        unwind_forget_code();
        archive_last_calls();
    }
}
