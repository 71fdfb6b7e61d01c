/* A library function whose frame's size depends on the length of SVE's vectors. */
#include "load.h"

#include <arm_sve.h>

static volatile unsigned sink;

static DISTINCT void leaf(const void *spilled)
{
    for (unsigned i = 0; i < 50; i++)
        sink += *(const uint8_t *)spilled;
}

static DISTINCT void spills(unsigned value)
{
    svuint32_t vector = svdup_u32(value);
    leaf(&vector);
    sink += svaddv(svptrue_b32(), vector);
}

void enter_library(unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        spills(i);
}
