#include "hash.h"

#include "kernel.h"

#include <stdatomic.h>

uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash + value + 1) * golden_ratio;
    hash = (hash ^ hash >> 32) * golden_ratio;
    return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = hash_mix(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

uint64_t random_number(void)
{
    static _Atomic unsigned calls;
    uint64_t place = hash_mix((uintptr_t)&calls, atomic_fetch_add(&calls, 1));
    return hash_mix(hash_mix(place, kernel_thread_id()), kernel_clock(CLOCK_REALTIME));
}
