/* A binary's basic blocks, those that never ran too. Each starts with a call of the callback of
 * -fsanitize-coverage=trace-pc. */
#ifndef COVERAGE_BLOCKS_H
#define COVERAGE_BLOCKS_H

#include "symbols/binary.h"

struct block {
    uint64_t start, after_call;
    uint64_t runs;
};

/* Of struct block, by address. A profile that does not fit the binary is fatal. */
GArray *find_blocks(const struct profile *profile, struct binary *binary);

#endif
