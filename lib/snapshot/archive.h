/* Keeps what can no longer stay where it was recorded: the counts of ended threads, and those in
 * unloaded libraries. For holders of the profile lock. */
#ifndef GMON2_ARCHIVE_H
#define GMON2_ARCHIVE_H

#include "module.h"
#include "record/recorder.h"

extern struct ledger_set archive;

/* Before a recorder passes to another thread: what it holds keeps the old thread's labels. Its
 * ledgers may be freed. */
void archive_ended_thread(struct recorder *recorder);

/* Moves all that was recorded in a library to its parked addresses. */
void archive_library(struct unloading_library *library);

/* The same for a set like the archive, in which no thread counts. */
void archive_library_within(struct ledger_set *set, struct unloading_library *library);

/* Finds or adds a ledger in such a set. `known` leads from the labels to the ledgers. Without
 * memory for one, the counts go without labels. */
const struct ledger *ledger_with_labels(struct ledger_set *set, struct pair_table *known,
                                        struct thread_labels thread, const struct label *region);

/* Forgets everything in the archive, and gives its memory back. */
void archive_clear(void);

void archive_after_fork(void);

#endif
