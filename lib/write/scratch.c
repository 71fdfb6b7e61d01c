#include "scratch.h"

static struct arena scratch;

struct arena *scratch_emptied(void)
{
    static char first_block[64 << 10];
    arena_release(&scratch);
    arena_begin(&scratch, first_block, sizeof first_block);
    return &scratch;
}

void scratch_after_fork(void)
{
    scratch = (struct arena){0};
}
