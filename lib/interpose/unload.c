#include "os/compiler.h"
#include "os/libc.h"
#include "os/process.h"
#include "process/exit_order.h"
#include "process/runtime.h"
#include "snapshot/archive.h"
#include "unwind/unwind.h"

#include <dlfcn.h>

static THREAD_LOCAL int closing;

/* A library calls this among its last destructors. The loader's lock is held, so no other library
 * can have come to its address yet; once dlclose has returned, one can. */
INTERPOSER void __cxa_finalize(void *library)
{
    exit_order_note_finalizing(true);
    libc_cxa_finalize(library);
    exit_order_note_finalizing(false);
    if (!closing || runtime_state != RUNTIME_RUNNING || !in_owner_process())
        return;
    lock_take(&runtime_lock);
    const struct module_place *place = module_begin_unload((uintptr_t)library, kernel_thread_id());
    if (place)
        archive_library(place);
    lock_release(&runtime_lock);
    unwind_forget_code();
}

/* Destructors with a priority run later still. */
static void archive_last_calls(void)
{
    struct module_place place;
    lock_take(&runtime_lock);
    while (module_end_unload(kernel_thread_id(), &place))
        archive_library(&place);
    lock_release(&runtime_lock);
}

INTERPOSER int dlclose(void *handle)
{
    closing++;
    int result = libc_dlclose(handle);
    if (!--closing && runtime_is_present()) {
        unwind_forget_code();
        archive_last_calls();
    }
    return result;
}
