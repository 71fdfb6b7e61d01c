#include "exit_order.h"

#include "ending.h"
#include "os/compiler.h"
#include "os/libc.h"
#include "os/loader.h"
#include "state/state.h"

#include <stdlib.h>

extern void __lsan_do_leak_check(void) __attribute__((weak));

static bool is_exiting, is_prepared, started_late;
static THREAD_LOCAL int finalizing;

/* Where gcrt1.o's atexit came after ours, as under LD_PRELOAD, only the caller shows that this is
 * exit. A signal handler that ends with the call seems to be libc too. */
static bool is_called_by_exit(uintptr_t caller)
{
    struct sigaction any_of_ours;
    return !libc_is_static() && library_base_at(caller) == library_base_at(libc_address()) &&
           libc_sigaction(SIGABRT, NULL, &any_of_ours) == 0 &&
           caller != (uintptr_t)any_of_ours.sa_restorer;
}

void exit_order_note_gcrt1(void)
{
    started_late = is_prepared;
}

void exit_order_take_mcleanup(uintptr_t caller)
{
    /* When exit calls this, destructors may be still to come, so the writing waits for them. But
     * LeakSanitizer may end the process among those. */
    if (!is_exiting && !finalizing && !(started_late && is_called_by_exit(caller)))
        ending_by_mcleanup();
    else if (__lsan_do_leak_check)
        ending_before_leak_check();
}

void exit_order_note_finalizing(bool begins)
{
    finalizing += begins ? 1 : -1;
}

static void note_exit(void)
{
    is_exiting = true;
}

#ifdef __GLIBC__

extern int __cxa_atexit(void (*function)(void *), void *argument, void *library);

static void end_by_exit(void *unused)
{
    (void)unused;
    ending_by_exit();
}

/* glibc runs all destructors from one exit handler. A handler that is added before that one, or
 * among the destructors, runs after it, even if a destructor calls exit again. */
__attribute__((destructor)) static void end_after_destructors(void)
{
    if (runtime_is_present() && __cxa_atexit(end_by_exit, NULL, NULL) != 0)
        end_by_exit(NULL);
}

#else

__attribute__((used, section(".fini_array.00050"))) static void (*const destructor)(void) =
    ending_by_exit;

#endif

void exit_order_prepare(void)
{
    is_prepared = true;
#ifdef __GLIBC__
    /* The executable's constructors, unlike a library's, run too late for that. */
    if (!image_holds_code(&executable_image, (uintptr_t)runtime_code_start))
        end_after_destructors();
#endif
    atexit(note_exit);
    at_quick_exit(ending_without_cleanup);
}
