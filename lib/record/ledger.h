/* What one thread counted in one region. Addresses are run-time ones. */
#ifndef GMON2_LEDGER_H
#define GMON2_LEDGER_H

#include "label.h"
#include "pair_table.h"
#include "slots.h"

#include <sys/types.h>

enum ledger_table {
    /* (caller, callee): calls */
    LEDGER_ARCS,
    /* (address, 0): weight. A sample is charged once in each module that it passes through. */
    LEDGER_CHARGES,
    /* (address, 0): runs of the basic block that starts there */
    LEDGER_BLOCKS,
    /* (duration_class, duration_sum): of the region's runs that have ended */
    LEDGER_DURATIONS,
    LEDGER_TABLE_COUNT
};

enum duration_sum { DURATION_RUNS, DURATION_NANOSECONDS };

/* Either part may be missing. */
struct thread_labels {
    pid_t id;
    const struct label *name;
};

struct ledger {
    struct pair_table tables[LEDGER_TABLE_COUNT];
    struct slots slots;  /* lead to entries of LEDGER_ARCS */
    struct ledger *next; /* in the same set */
    const struct label *region;
    struct thread_labels thread; /* only in the archive: a thread's own are in its recorder */

    /* For ledger_set_visit_range, which looks only at the ledgers used since its last call. */
    _Atomic int was_used;
    struct ledger *next_used;
    size_t indexed[LEDGER_TABLE_COUNT]; /* how many entries it has seen */
    struct page_link *idle_entries;     /* out of the index until the ledger is used again */
};

#endif
