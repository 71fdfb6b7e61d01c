/* What -fsanitize-coverage=trace-pc calls at the start of each basic block. */
#include "callbacks.h"
#include "fuzzer.h"
#include "process/hook.h"
#include "record/recorder.h"

static OUT_OF_LINE void count_slowly(uintptr_t address)
{
    if (!hook_thread_records())
        return;
    if (this_recorder)
        recorder_count_block(this_recorder, address);
    else
        atomic_fetch_add(&record_totals.lost_blocks, 1);
    callbacks_run(TRACE_BASIC_BLOCK, address, 0);
}

INTERPOSER void __sanitizer_cov_trace_pc(void)
{
    uintptr_t address = RETURN_ADDRESS;
    /* Before TLS: a static program runs its IFUNC resolvers without any. */
    if (!atomic_load_explicit(&recording, memory_order_relaxed)) {
        if (fuzzer_map)
            fuzzer_count_edge(address);
        return;
    }
    const struct recorder *recorder = this_recorder;
    struct pair_entry *block = NULL;
    if (recorder && !this_thread_paused && !is_hooked(TRACE_BASIC_BLOCK))
        block = pair_table_find(&recorder->current->tables[LEDGER_BLOCKS], address, 0);
    if (block)
        arch_increment(&block->count);
    else
        count_slowly(address);
}
