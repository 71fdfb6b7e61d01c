/* Private copies of the string functions that the runtime and its compiler call. libc's use vector
 * registers, and may be replaced by a sanitizer's or by the program's own -pg code. */
#include <stdint.h>
#include <string.h>

__asm__(".hidden memcpy, memset, memcmp, strlen, strcmp");

typedef uintptr_t __attribute__((aligned(1), may_alias)) loose_word;

void *memcpy(void *restrict destination, const void *restrict source, size_t size)
{
    char *to = destination;
    const char *from = source;
    size_t done = 0;
    for (; size - done >= sizeof(loose_word); done += sizeof(loose_word))
        *(loose_word *)(to + done) = *(const loose_word *)(from + done);
    for (; done < size; done++)
        to[done] = from[done];
    return destination;
}

void *memset(void *destination, int byte, size_t size)
{
    unsigned char *to = destination;
    size_t done = 0;
    for (; size - done >= sizeof(loose_word); done += sizeof(loose_word))
        *(loose_word *)(to + done) = UINTPTR_MAX / UINT8_MAX * (unsigned char)byte;
    for (; done < size; done++)
        to[done] = byte;
    return destination;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

size_t strlen(const char *string)
{
    size_t length = 0;
    while (string[length])
        length++;
    return length;
}

int strcmp(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return (unsigned char)*left - (unsigned char)*right;
}
