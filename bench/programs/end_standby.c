/* Times the moncontrol(1) that ends standby, among 10,000 functions of 256 bytes. */
#include "bench.h"

TEN_THOUSAND_FUNCTIONS;

int main(void)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    moncontrol(1);
    print_figure("ms", (seconds_on(CLOCK_MONOTONIC) - start) * 1e3);
}
