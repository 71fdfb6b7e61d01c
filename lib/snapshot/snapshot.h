/* All that has been recorded, as the writers see it. For holders of the profile lock. A snapshot
 * copies nothing and changes no ledger, so the counts of threads that still run may go on
 * rising. */
#ifndef GMON2_SNAPSHOT_H
#define GMON2_SNAPSHOT_H

#include "archive.h"
#include "summary.h"

struct snapshot {
    const struct ledger_set *gathered; /* the archive, or all of a window */
    const struct recorder *recorders;
    uint64_t window_began; /* in nanoseconds since the epoch; 0 for the process's own profile */
    size_t ledgers_with_arcs;
    bool has_charges, has_blocks;
    struct summary summary;
};

void snapshot_take(struct snapshot *snapshot);

/* The gathered set comes first, then each thread's set. NULL after the last. */
const struct ledger_set *snapshot_next_set(const struct snapshot *snapshot,
                                           const struct ledger_set *set);

/* Whose counts a ledger of this set holds. */
struct thread_labels snapshot_thread_of(const struct snapshot *snapshot,
                                        const struct ledger_set *set, const struct ledger *ledger);

struct arc {
    uint64_t caller, callee, calls;
};

/* An entry of a table of arcs. It has no calls if it is to be left out. */
struct arc snapshot_arc(const struct pair_entry *entry);

/* Later snapshots leave out all that has been recorded so far. Stacks and the archive are freed. */
void snapshot_reset(void);

void snapshot_after_fork(void);

#define FOR_EACH_LEDGER_SET(set, snapshot)                                                         \
    for (const struct ledger_set *(set) = (snapshot)->gathered; (set);                             \
         (set) = snapshot_next_set(snapshot, set))

#define FOR_EACH_LEDGER(each, snapshot)                                                            \
    FOR_EACH_LEDGER_SET(set_, snapshot)                                                            \
        FOR_EACH_LEDGER_IN(each, set_)

#endif
