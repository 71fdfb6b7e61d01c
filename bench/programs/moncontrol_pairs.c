/* Usage: moncontrol_pairs PAIRS */
#include "bench.h"

int main(int argc, char **argv)
{
    long pairs = number_argument(argc, argv, 1);
    double start = process_cpu();
    for (long i = 0; i < pairs; i++) {
        moncontrol(0);
        moncontrol(1);
    }
    print_figure("ns per pair", (process_cpu() - start) * 1e9 / (double)pairs);
}
