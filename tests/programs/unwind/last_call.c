/* The return address of the call of leave is the first byte of main. */
#include "load.h"

static DISTINCT _Noreturn void leave(void)
{
    exit(0);
}

static DISTINCT void give_up(void)
{
    leave();
}

int main(void)
{
    give_up();
}
