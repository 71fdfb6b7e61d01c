/* A call that is its function's last instruction returns to the first byte of the next function. */
#include "load.h"

void next_door(void);

DISTINCT __attribute__((noreturn)) void give_up(void)
{
    REQUIRE(__builtin_return_address(0) == (void *)next_door);
    exit(0);
}

DISTINCT void ends_in_call(void)
{
    give_up();
}

EMPTY_FUNCTION(next_door)

int main(void)
{
    next_door();
    ends_in_call();
}
