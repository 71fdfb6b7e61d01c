/* Hashes and random numbers. Neither is meant to withstand an adversary. */
#ifndef GMON2_HASH_H
#define GMON2_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_mix(uint64_t hash, uint64_t value);
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* Differs between calls, threads, processes and machines. */
uint64_t random_number(void);

#endif
