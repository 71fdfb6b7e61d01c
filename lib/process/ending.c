#include "ending.h"

#include "os/libc.h"
#include "os/process.h"
#include "runtime.h"
#include "settings/settings.h"
#include "thread.h"
#include "trace/probes.h"
#include "write/names.h"
#include "write/profile.h"
#include "write/run.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { DEATH_PATIENCE_MS = 1000, CHECKS_PER_DUMP = 256 };

#define DUMPING UINT64_MAX

enum {
    /* Most children that only exec or _exit would otherwise each rewrite the file. */
    SKIP_IF_IDLE_CHILD = 1 << 8,
    READ_ENVIRONMENT = 1 << 9,
};

extern int __cxa_atexit(void (*function)(void *), void *argument, void *library);
extern void __lsan_do_leak_check(void) __attribute__((weak));

static bool is_exiting, is_prepared, started_late;
static _Atomic bool is_dying;
static THREAD_LOCAL int finalizing;
static _Atomic uint64_t time_of_check, interval_began;

static int write_locked(const char *path, unsigned flags)
{
    static struct snapshot snapshot;
    snapshot_take(&snapshot);
    const struct summary *summary = &snapshot.summary;
    if ((flags & SKIP_IF_IDLE_CHILD) && run.is_child && !summary->calls && !summary->lost_calls &&
        !snapshot.has_charges && !snapshot.has_blocks)
        return 0;
    if (flags & READ_ENVIRONMENT)
        names_read_environment();
    PROBE(dump_begin, path);
    int result = path ? profile_write_to(&snapshot, path) : profile_write(&snapshot, flags);
    PROBE(dump_end, path, result);
    return result;
}

static int write_and_become(enum runtime_state next, const char *path, unsigned flags)
{
    if (!in_owner_process() || lock_held_by_this_thread())
        return -ENODATA;
    int result = -ENODATA;
    lock_take(&runtime_lock);
    if (runtime_state == RUNTIME_RUNNING) {
        struct thread *thread = this_thread();
        if (thread)
            weigh_remainder(&thread->sampler);
        if (next != RUNTIME_RUNNING)
            recording = false;
        uint64_t began = thread_cpu_time();
        result = write_locked(path, flags);
        if (thread)
            sampler_account_own_time(&thread->sampler, began);
        runtime_state = next;
    }
    lock_release(&runtime_lock);
    return result;
}

/* A crash in another thread would have ended the process by now, were it not being written. */
static void yield_to_death(void)
{
    for (int waited = 0; is_dying && in_owner_process() && waited < DEATH_PATIENCE_MS; waited++)
        kernel_sleep_ms(1);
}

static void write_last(unsigned flags)
{
    write_and_become(RUNTIME_ENDED, NULL, flags | WRITE_IS_LAST | WRITE_WITH_SUMMARY);
}

void ending_by_signal(void)
{
    bool is_first = in_owner_process() && !atomic_exchange(&is_dying, true);
    write_last(0);
    if (!is_first)
        yield_to_death();
}

void ending_at_once(void)
{
    write_last(SKIP_IF_IDLE_CHILD | READ_ENVIRONMENT);
    yield_to_death();
}

void ending_before_exec(void)
{
    write_and_become(RUNTIME_RUNNING, NULL,
                     SKIP_IF_IDLE_CHILD | READ_ENVIRONMENT | WRITE_WITH_SUMMARY);
    yield_to_death();
}

int ending_dump(const char *path)
{
    return write_and_become(RUNTIME_RUNNING, path, 0);
}

void ending_dump_if_due(void)
{
    /* Reading the process's clock takes the longer the more threads it has. */
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    if (now < time_of_check + settings.dump_every / CHECKS_PER_DUMP)
        return;
    time_of_check = now;

    /* The next interval begins after the dump, so that the program runs however long that takes. */
    uint64_t began = interval_began;
    if (began == DUMPING || kernel_clock(CLOCK_PROCESS_CPUTIME_ID) < began + settings.dump_every ||
        !atomic_compare_exchange_strong(&interval_began, &began, DUMPING))
        return;
    ending_dump(NULL);
    interval_began = kernel_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* Where gcrt1.o's atexit came after ours, as under LD_PRELOAD, only the caller shows that this is
 * exit. A signal handler that ends with the call seems to be libc too. */
static bool is_called_by_exit(uintptr_t caller)
{
    struct sigaction any_of_ours;
    return !libc_is_static() && library_base_at(caller) == library_base_at(libc_address()) &&
           libc_sigaction(SIGABRT, NULL, &any_of_ours) == 0 &&
           caller != (uintptr_t)any_of_ours.sa_restorer;
}

void ending_note_gcrt1(void)
{
    started_late = is_prepared;
}

void ending_cleanup(uintptr_t caller)
{
    /* When exit calls this, destructors may be still to come, so the writing waits for them. But
     * LeakSanitizer may end the process among those. */
    if (!is_exiting && !finalizing && !(started_late && is_called_by_exit(caller)))
        write_and_become(RUNTIME_STOPPED, NULL, READ_ENVIRONMENT | WRITE_WITH_SUMMARY);
    else if (__lsan_do_leak_check)
        write_and_become(RUNTIME_RUNNING, NULL, READ_ENVIRONMENT);
}

void ending_note_finalizing(bool begins)
{
    finalizing += begins ? 1 : -1;
}

static void note_exit(void)
{
    is_exiting = true;
}

static void end_by_exit(void *unused)
{
    (void)unused;
    write_last(READ_ENVIRONMENT);
    yield_to_death();
}

#ifdef __GLIBC__

/* glibc runs all destructors from one exit handler. A handler that is added before that one, or
 * among the destructors, runs after it, even if a destructor calls exit again. */
__attribute__((destructor)) static void end_after_destructors(void)
{
    if (runtime_is_present() && __cxa_atexit(end_by_exit, NULL, NULL) != 0)
        end_by_exit(NULL);
}

#else

static void end_as_last_destructor(void)
{
    end_by_exit(NULL);
}

__attribute__((used, section(".fini_array.00050"))) static void (*const destructor)(void) =
    end_as_last_destructor;

#endif

void ending_prepare(void)
{
    is_prepared = true;
#ifdef __GLIBC__
    /* The executable's constructors, unlike a library's, run too late for that. */
    uintptr_t own_code = (uintptr_t)runtime_code_start;
    if (own_code < executable_image.code_start || own_code >= executable_image.code_end)
        end_after_destructors();
#endif
    atexit(note_exit);
    at_quick_exit(ending_at_once);
}

void ending_after_fork(void)
{
    is_dying = false;
    interval_began = 0;
}
