/* Everything that one thread records. When the thread has gone, another takes the recorder over,
 * so that memory follows the threads alive. */
#ifndef GMON2_RECORDER_H
#define GMON2_RECORDER_H

#include "ledger_set.h"
#include "os/lock.h"
#include "settings/settings.h"
#include "state/state.h"

/* Once memory has run out, it is asked for again only this often. */
enum { CALLS_BETWEEN_RETRIES = 1000 };

enum { RECENT_REGIONS = 61 };

enum cpu_use { CPU_OWN_CODE, CPU_LIBRARIES, CPU_KERNEL, CPU_PROFILER, CPU_OFF, CPU_USE_COUNT };

struct recorder {
    struct recorder *next;
    pid_t thread_id; /* 0 between threads */
    bool is_paused;  /* this_thread_paused, for a reader outside the process */
    const struct label *thread_name;
    uintptr_t thread_creator; /* the call of pthread_create */

    /* A handler that a raw system call installed for a signal left open may interrupt that. */
    volatile bool is_adding;
    struct lock index_lock; /* between adding a count and recorders_divert */
    struct ledger_set ledgers;
    void *first_block; /* of the ledgers' arena */
    size_t first_block_size;
    struct ledger *current;
    const struct ledger *last_sampled; /* NULL until this thread has recorded a sample */
    struct pair_table region_ledgers;  /* (hash of a name, outer region) and (0, region) */
    unsigned unlabelled_regions;       /* open, but too deep or without memory */
    unsigned calls_until_retry;        /* after memory ran out */
    unsigned slot_arrays;              /* that its ledgers have asked for */

    struct stacks window_stacks[MOST_WINDOWS];
    /* For holders of the profile lock. (entry, 0): how much of its count windows have gathered. */
    struct pair_table gathered;
    struct arena gathered_arena;

    _Alignas(8) uint64_t nanoseconds[CPU_USE_COUNT];
    uint64_t region_began[REGION_MAX_DEPTH];            /* of the open ones, outermost first */
    const struct label *recent_regions[RECENT_REGIONS]; /* by the address of the name */
};

/* The indexes that the hooks probe: empty ones until the thread's first call, while it is paused,
 * and while the table is diverted. */
extern THREAD_LOCAL const struct pair_index *this_thread_arcs, *this_thread_blocks;
extern THREAD_LOCAL struct recorder *this_recorder;
extern THREAD_LOCAL bool this_thread_paused;

/* Every recorder there is. The list only grows, and may be walked at any time. */
extern struct recorder *all_recorders;

/* The return address with which the runtime calls a thread's start routine. */
extern uintptr_t thread_start_site;

/* Ledgers of regions, in all recorders. */
extern _Atomic size_t region_ledger_count;

/* What the summary tells besides the recorders' own figures. */
struct record_totals {
    _Atomic uint64_t lost_calls, lost_blocks;
    _Atomic unsigned threads, threads_on_perf, threads_on_timer;
};
extern struct record_totals record_totals;

/* Takes a zeroed recorder and its first memory. Calls must not overlap. */
void recorder_enlist(struct recorder *recorder, void *first_block, size_t size);

/* Frees the ledgers of a thread that has gone, so no pointer to an entry may outlast its thread.
 * With the profile lock held. */
void recorder_clear(struct recorder *recorder);

void recorder_forget_gathered(struct recorder *recorder);

void recorder_attach(struct recorder *recorder, pid_t thread_id);
void recorder_count_call(struct recorder *recorder, uintptr_t caller, uintptr_t callee);
void recorder_count_block(struct recorder *recorder, uintptr_t address);
void recorder_pause(bool paused);

/* Finds or adds an entry of a table that no hook probes. NULL if memory has run out. */
struct pair_entry *recorder_entry(struct recorder *recorder, struct ledger_key key);

/* Why all of this thread's calls take the slow path, where the runtime can look at the thread. */
enum detour { DETOUR_FORK = 1, DETOUR_SAMPLES_BLOCKED = 2 };
extern THREAD_LOCAL unsigned char this_thread_detours;
void recorder_detour(enum detour reason, bool applies);

/* Lets this thread's stubs count on an arc of the current ledger, if that is there. */
void recorder_fill_slot(struct recorder *recorder, unsigned slot, uintptr_t caller,
                        uintptr_t callee);

/* Makes every thread's hooks miss in this table, or ends that. Calls must not overlap. */
void recorders_divert(enum ledger_table table, bool diverted);

/* Makes the hooks use the current ledger's indexes. */
void recorder_publish_indexes(const struct recorder *recorder);

static inline bool records_this_thread(void)
{
    return is_recording() && !this_thread_paused;
}

/* Whether stacks, regions and the names of threads go into any profile. */
static inline bool wants_details(void)
{
    return wants_full_profile() || open_windows;
}

/* To the process's own profile and to each window, as they want it. */
void recorder_add_stack(struct recorder *recorder, struct stack_sample sample);

static inline void recorder_account(struct recorder *recorder, enum cpu_use use, uint64_t time)
{
    WRITE_SHARED(recorder->nanoseconds[use], recorder->nanoseconds[use] + time);
}

/* Forgets all other recorders, and all that this thread's has recorded. */
void recorders_after_fork(void);

#endif
