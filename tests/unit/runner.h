#ifndef RUNNER_H
#define RUNNER_H

#include <check.h>
#include <stdint.h>

/* Defined by each test program. */
Suite *test_suite(void);

/* The next number of the sequence that *seed stands for (SplitMix64). */
uint64_t next_random(uint64_t *seed);

#endif
