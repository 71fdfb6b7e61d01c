#include "arch.h"

#include <cpuid.h>
#include <stdbool.h>
#include <string.h>

enum { X87_SSE_AVX_AVX512 = 0xe7 };

struct save_area {
    _Alignas(64) char legacy[512];
    char header[64], extended[2112];
};

static bool has_xsave;

void arch_prepare(void)
{
    unsigned eax, ebx, ecx, edx;
    has_xsave = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_OSXSAVE);
}

void arch_call_saving_vectors(void (*function)(void *), void *argument)
{
    struct save_area area;
    memset(area.header, 0, sizeof area.header);
    if (has_xsave) {
        __asm__ volatile("xsave %0" : "+m"(area) : "a"(X87_SSE_AVX_AVX512), "d"(0) : "memory");
        function(argument);
        __asm__ volatile("xrstor %0" : : "m"(area), "a"(X87_SSE_AVX_AVX512), "d"(0) : "memory");
    } else {
        __asm__ volatile("fxsave %0" : "=m"(area) : : "memory");
        function(argument);
        __asm__ volatile("fxrstor %0" : : "m"(area) : "memory");
    }
}
