#include <unistd.h>

void NAP(void)
{
    usleep(200000);
}
