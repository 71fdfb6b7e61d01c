/* A library whose functions' names start with NAME. */
#include "load.h"

#ifndef NAME
#define NAME some
#endif
#define JOIN(a, b) a##b
#define NAMED(name, part) JOIN(name, part)

static volatile long sink;

DISTINCT static void NAMED(NAME, _inner)(void)
{
    free(strdup((const char *)&sink + 7));
    __asm__ volatile("");
}

DISTINCT void NAMED(NAME, _exported)(void)
{
    sink = (sink + 1) & 0xff;
}

DISTINCT void NAMED(NAME, _entry)(void)
{
    NAMED(NAME, _inner)();
    NAMED(NAME, _exported)();
    __asm__ volatile("");
}

__attribute__((constructor)) static void NAMED(NAME, _constructor)(void)
{
    NAMED(NAME, _inner)();
    __asm__ volatile("");
}
