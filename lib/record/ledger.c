#include "ledger.h"

struct pair_entry *ledger_add(struct ledger *ledger, struct arena *arena, enum ledger_table table,
                              uint64_t first, uint64_t second, uint64_t amount)
{
    struct pair_entry *entry = pair_table_get(&ledger->tables[table], arena, first, second);
    if (entry)
        WRITE_SHARED(entry->count, entry->count + amount);
    return entry;
}

struct pair_entry *ledger_add_stack(struct ledger *ledger, struct arena *arena,
                                    const uint64_t *frames, size_t depth, uint64_t weight)
{
    uintptr_t calling_frame = 0;
    while (--depth) {
        calling_frame = (uintptr_t)pair_table_get(&ledger->tables[LEDGER_STACKS], arena,
                                                  frames[depth], calling_frame);
        if (!calling_frame)
            return NULL;
    }
    return ledger_add(ledger, arena, LEDGER_STACKS, frames[0], calling_frame, weight);
}

size_t ledger_read_stack(const struct pair_entry *innermost, uint64_t frames[STACK_MAX_FRAMES + 1])
{
    size_t depth = 0;
    for (const struct pair_entry *frame = innermost; frame;
         frame = (void *)(uintptr_t)frame->second)
        frames[depth++] = frame->first;
    return depth;
}
