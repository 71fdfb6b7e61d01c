#include "ending.h"

#include "os/process.h"
#include "runtime.h"
#include "settings/settings.h"
#include "trace/probes.h"
#include "write/names.h"
#include "write/profile.h"
#include "write/run.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { DEATH_PATIENCE_MS = 1000, CHECKS_PER_DUMP = 256 };

enum {
    /* Most children that only exec or _exit would otherwise each rewrite the file. */
    SKIP_IF_IDLE_CHILD = 1 << 8,
    READ_ENVIRONMENT = 1 << 9,
};

extern int __cxa_atexit(void (*function)(void *), void *argument, void *library);
extern void __lsan_do_leak_check(void) __attribute__((weak));

static bool is_exiting;
static _Atomic bool is_dying;
static THREAD_LOCAL int finalizing;
static _Atomic uint64_t time_of_check, cpu_time_of_dump;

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
        if (next != RUNTIME_RUNNING)
            recording = false;
        result = write_locked(path, flags);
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

/* True for one of the threads that find the interval over. */
static bool claim_interval(_Atomic uint64_t *began, uint64_t now, uint64_t length)
{
    uint64_t then = *began;
    return now >= then + length && atomic_compare_exchange_strong(began, &then, now - now % length);
}

void ending_dump_if_due(void)
{
    /* Reading the process's clock takes the longer the more threads it has. */
    if (claim_interval(&time_of_check, kernel_clock(CLOCK_MONOTONIC),
                       settings.dump_every / CHECKS_PER_DUMP) &&
        claim_interval(&cpu_time_of_dump, kernel_clock(CLOCK_PROCESS_CPUTIME_ID),
                       settings.dump_every))
        ending_dump(NULL);
}

void ending_cleanup(void)
{
    /* When exit calls this, destructors may be still to come, so the writing waits for them. But
     * LeakSanitizer may end the process among those. */
    if (!is_exiting && !finalizing)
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

void ending_prepare(void)
{
    atexit(note_exit);
    at_quick_exit(ending_at_once);
}

static void end_by_exit(void *unused)
{
    (void)unused;
    write_last(READ_ENVIRONMENT);
    yield_to_death();
}

static void unload(void)
{
    if (!runtime_is_present())
        return;
#ifdef __GLIBC__
    /* A handler that is added during exit runs after all modules' destructors. */
    if (__cxa_atexit(end_by_exit, NULL, NULL) == 0)
        return;
#endif
    end_by_exit(NULL);
}

/* From the archive, this runs after the program's own destructors. */
__attribute__((used, section(".fini_array.00050"))) static void (*const destructor)(void) = unload;

void ending_after_fork(void)
{
    is_dying = false;
    cpu_time_of_dump = 0;
}
