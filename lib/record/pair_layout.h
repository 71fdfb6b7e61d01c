/* What an assembly hit path knows about a pair table. pair_table.c checks the offsets. */
#ifndef GMON2_PAIR_LAYOUT_H
#define GMON2_PAIR_LAYOUT_H

/* A bucket's offset in bytes is (first * PAIR_HASH_FACTOR + second) & mask, in 32 bits. */
#define PAIR_HASH_FACTOR 0x61c88647

#define PAIR_INDEX_MASK 0
#define PAIR_INDEX_BUCKETS __SIZEOF_POINTER__

#define PAIR_ENTRY_FIRST 0
#define PAIR_ENTRY_SECOND 8
#define PAIR_ENTRY_COUNT 16
#define PAIR_ENTRY_NEXT 32

#endif
