/* A library with frames of many shapes, to be built without unwind data. Each function calls the
 * one above it, so every sample's stack is known. */
#include "load.h"

#include <stdarg.h>

static volatile unsigned sink;

static DISTINCT unsigned leaf(unsigned value)
{
    for (unsigned i = 0; i < value % 4; i++)
        sink += i;
    return sink;
}

static DISTINCT unsigned chooses(unsigned value)
{
    switch (value % 6) {
    case 0:
        return leaf(value) + 1;
    case 1:
        return leaf(value + sink) * 3;
    case 2:
        return sink;
    case 3:
        return leaf(value) ^ leaf(sink);
    case 4:
        return leaf(7) - value;
    default:
        return leaf(value >> 1) >> 1;
    }
}

static DISTINCT unsigned large(unsigned value)
{
    volatile char room[9000];
    room[value % sizeof room] = (char)value;
    return chooses(value) + room[value % sizeof room];
}

static DISTINCT unsigned grows(unsigned value)
{
    volatile char room[value % 200 + 1];
    room[0] = (char)value;
    return large(value) + room[0];
}

static DISTINCT unsigned floats(unsigned value)
{
    double first = value * 0.5, second = first * sink;
    return (unsigned)((grows(value) % 8 + first) / (second + 1));
}

static DISTINCT unsigned variadic(int count, ...)
{
    unsigned sum = 0;
    va_list values;
    va_start(values, count);
    while (count--)
        sum += floats(va_arg(values, unsigned));
    va_end(values);
    return sum;
}

void enter_library(unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        sink = variadic(2, i, i / 7);
}
