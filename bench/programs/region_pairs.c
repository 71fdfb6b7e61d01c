/* Usage: region_pairs PAIRS NAME. Each pair lies within an outer region. */
#include "bench.h"

void gmon2_region_begin(const char *name) __attribute__((weak));
void gmon2_region_end(void) __attribute__((weak));

int main(int argc, char **argv)
{
    long pairs = number_argument(argc, argv, 1);
    const char *name = argv[argc - 1];
    gmon2_region_begin("server");
    double start = process_cpu();
    for (long i = 0; i < pairs; i++) {
        gmon2_region_begin(name);
        gmon2_region_end();
    }
    print_figure("ns per pair", (process_cpu() - start) * 1e9 / (double)pairs);
    gmon2_region_end();
}
