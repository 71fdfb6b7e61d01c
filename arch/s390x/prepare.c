#include "arch.h"

#include <stdbool.h>
#include <sys/auxv.h>

enum { VECTOR_FACILITY = 1 << 11 };

bool s390_has_vectors;

void arch_prepare(void)
{
    s390_has_vectors = getauxval(AT_HWCAP) & VECTOR_FACILITY;
}
