/* A library with an exported function and a static one. */
#include "load.h"

static SPINNING_FUNCTION(inner_loop, 40)

    void compress_all(void)
{
    spin_ms(40);
    inner_loop();
    __asm__ volatile("");
}
