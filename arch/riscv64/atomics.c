/* gcc 12 leaves atomic changes of a byte to libatomic. These private copies keep that library out
 * of the link. Each is sequentially consistent, whatever order is asked. */
#include <stdbool.h>
#include <stdint.h>

uint8_t exchange_byte(uint8_t *place, uint8_t value) __asm__("__atomic_exchange_1");
bool compare_exchange_byte(uint8_t *place, uint8_t *expected,
                           uint8_t value) __asm__("__atomic_compare_exchange_1");

bool compare_exchange_byte(uint8_t *place, uint8_t *expected, uint8_t value)
{
    unsigned offset = (uintptr_t)place % 4, shift = 8 * offset;
    uint32_t *word = (uint32_t *)(place - offset), old = __atomic_load_n(word, __ATOMIC_SEQ_CST);
    uint32_t change = (uint32_t)(*expected ^ value) << shift;
    while ((uint8_t)(old >> shift) == *expected)
        if (__atomic_compare_exchange_n(word, &old, old ^ change, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
            return true;
    *expected = old >> shift;
    return false;
}

uint8_t exchange_byte(uint8_t *place, uint8_t value)
{
    uint8_t found = 0;
    while (!compare_exchange_byte(place, &found, value))
        ;
    return found;
}
