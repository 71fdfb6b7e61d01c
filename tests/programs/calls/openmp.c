#include "load.h"

EMPTY_FUNCTION(leaf)

DISTINCT void share(void)
{
    call_times(leaf, 100000);
}

int main(void)
{
#pragma omp parallel num_threads(3)
    share();
    return 0;
}
