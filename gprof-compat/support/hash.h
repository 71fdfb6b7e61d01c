#ifndef SUPPORT_HASH_H
#define SUPPORT_HASH_H

#include <stdint.h>
#include <string.h>

/* A word at a time: keys are stacks and C++ symbols, which are long. */
static inline uint32_t hash_bytes(const void *key, size_t size)
{
    const uint64_t multiplier = 0x9e3779b97f4a7c15U;
    const unsigned char *at = key;
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = (hash ^ word) * multiplier;
        hash ^= hash >> 32;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *at++;
    return (hash ^ word) * multiplier >> 32;
}

/* In place of g_str_hash, which takes a byte at a time. */
static inline unsigned hash_text(const void *text)
{
    return hash_bytes(text, strlen(text));
}

#endif
