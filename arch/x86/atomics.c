/* Without floating-point registers, gcc leaves 64-bit atomics to libatomic. These private copies
 * keep that library out of the link. Each is sequentially consistent, whatever order is asked. */
#include <stdbool.h>
#include <stdint.h>

uint64_t load(uint64_t *place) __asm__("__atomic_load_8");
uint64_t exchange(uint64_t *place, uint64_t value) __asm__("__atomic_exchange_8");
void store(uint64_t *place, uint64_t value) __asm__("__atomic_store_8");
uint64_t fetch_add(uint64_t *place, uint64_t amount) __asm__("__atomic_fetch_add_8");
bool compare_exchange(uint64_t *place, uint64_t *expected,
                      uint64_t value) __asm__("__atomic_compare_exchange_8");

bool compare_exchange(uint64_t *place, uint64_t *expected, uint64_t value)
{
    bool was_equal;
    __asm__ volatile("lock cmpxchg8b %0"
                     : "+m"(*place), "+A"(*expected), "=@ccz"(was_equal)
                     : "b"((uint32_t)value), "c"((uint32_t)(value >> 32))
                     : "memory");
    return was_equal;
}

/* Writes back what it finds, so the place must be writable. */
uint64_t load(uint64_t *place)
{
    uint64_t found = 0;
    compare_exchange(place, &found, 0);
    return found;
}

uint64_t exchange(uint64_t *place, uint64_t value)
{
    uint64_t found = *place;
    while (!compare_exchange(place, &found, value))
        ;
    return found;
}

void store(uint64_t *place, uint64_t value)
{
    exchange(place, value);
}

uint64_t fetch_add(uint64_t *place, uint64_t amount)
{
    uint64_t found = *place;
    while (!compare_exchange(place, &found, found + amount))
        ;
    return found;
}
