/* What one thread recorded in one region. Addresses are run-time ones. */
#ifndef GMON2_LEDGER_H
#define GMON2_LEDGER_H

#include "label.h"
#include "pair_table.h"

#include <sys/types.h>

enum {
    STACK_MAX_FRAMES = 128,
    /* Stands as the outermost address of a stack that is not whole. */
    STACK_TRUNCATED = 1,
};

enum ledger_table {
    /* (caller, callee): calls */
    LEDGER_ARCS,
    /* (address, 0): weight. A sample is charged once in each module that it passes through. */
    LEDGER_CHARGES,
    /* (address, the calling frame's entry or 0): weight of the stack that ends there */
    LEDGER_STACKS,
    /* (address, 0): runs of the basic block that starts there */
    LEDGER_BLOCKS,
    LEDGER_TABLE_COUNT
};

struct ledger {
    struct pair_table tables[LEDGER_TABLE_COUNT];
    struct ledger *next; /* of the same owner */
    const struct label *region;

    /* Set by a snapshot, for its readers. */
    struct ledger *next_in_snapshot;
    const struct label *thread_name;
    pid_t thread_id;
};

/* Frames are innermost first. Returns the entry that was added to, or NULL without memory. */
struct pair_entry *ledger_add_stack(struct ledger *ledger, struct arena *arena,
                                    const uint64_t *frames, size_t depth, uint64_t weight);

/* The frames of the stack that ends in an entry of LEDGER_STACKS. Returns their number. */
size_t ledger_read_stack(const struct pair_entry *innermost, uint64_t frames[STACK_MAX_FRAMES + 1]);

struct pair_entry *ledger_add(struct ledger *ledger, struct arena *arena, enum ledger_table table,
                              uint64_t first, uint64_t second, uint64_t amount);

#endif
