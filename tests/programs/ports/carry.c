/* Winds a counter forward to just below 2^32, which would take minutes by calling. */
#include "../../../lib/record/pair_layout.h"
#include "load.h"

#include <stdint.h>

extern _Thread_local char *this_thread_arcs;

EMPTY_FUNCTION(leaf)

DISTINCT void ten_calls(void)
{
    static volatile long ten = 10;
    call_times(leaf, ten);
}

UNPROFILED int main(void)
{
    ten_calls();
    char *buckets = this_thread_arcs + PAIR_INDEX_BUCKETS;
    uintptr_t mask = *(uintptr_t *)(this_thread_arcs + PAIR_INDEX_MASK);
    for (uintptr_t offset = 0; offset <= mask; offset += sizeof(char *))
        for (char *arc = *(char **)(buckets + offset); arc; arc = *(char **)(arc + PAIR_ENTRY_NEXT))
            if (*(uint64_t *)(arc + PAIR_ENTRY_COUNT) == 10)
                *(uint64_t *)(arc + PAIR_ENTRY_COUNT) = UINT32_MAX - 4;
    ten_calls();
}
