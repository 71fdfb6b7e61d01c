/* gmon.out's records, in the target's byte order and pointer width. */
#ifndef GMON2_GMON_RECORDS_H
#define GMON2_GMON_RECORDS_H

#include "gmon_rules.h"

/* A bin, an arc or a basic block, apart from its record. Only an arc has a second address. */
struct gmon_count {
    int tag;
    uint64_t first, second;
    int64_t amount;
};

struct __attribute__((packed)) gmon_header {
    char magic[GMON_COOKIE_SIZE];
    uint32_t version;
    /* The format's 12 spare bytes, which readers ignore, let a process know its own run's file.
     * The low half of `run` is the binary's build stamp. */
    uint64_t run;
    uint32_t lineage; /* changes when the file is begun afresh */
};

struct __attribute__((packed)) gmon_histogram {
    uint8_t tag;
    uintptr_t low, high;
    uint32_t bin_count, rate;
    char unit[GMON_UNIT_SIZE], unit_letter;
    /* uint16_t bins follow */
};

struct __attribute__((packed)) gmon_arc {
    uint8_t tag;
    uintptr_t caller, callee;
    uint32_t count;
};

/* The format allows any number of blocks in a record. Ours have one. */
struct __attribute__((packed)) gmon_basic_block {
    uint8_t tag;
    uint32_t block_count;
    uintptr_t address, count;
};

#endif
