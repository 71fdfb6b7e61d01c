/* 20 ms of CPU, split 60/30/10. */
#include "bench.h"

MEASURED void sixty(void)
{
    burn_cpu(0.012);
}

MEASURED void thirty(void)
{
    burn_cpu(0.006);
}

MEASURED void ten(void)
{
    burn_cpu(0.002);
}

int main(void)
{
    sixty();
    thirty();
    ten();
}
