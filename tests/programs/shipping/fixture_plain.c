/* Built without -pg: inlined code, timed regions, a wait, and a function that cannot be counted. */
#include "load.h"

#include <gmon2.h>
#include <unistd.h>

void counts_down(long from);
__asm__(".pushsection .text\n"
        ".type counts_down, @function\n"
        "counts_down: dec %rdi; jnz counts_down; ret\n"
        ".size counts_down, . - counts_down\n"
        ".popsection");

SPINNING_FUNCTION(computes, 10)

DISTINCT void sleeps(void)
{
    REQUIRE(usleep(20000) == 0);
}

int main(void)
{
    for (int i = 0; i < 5; i++) {
        gmon2_region_begin("request");
        computes();
        sleeps();
        gmon2_region_end();
    }
    counts_down(1);
    return 0;
}
