/* 256 call sites that can each reach 256 functions, named target_00 to target_ff. */
#ifndef MANY_ARCS_H
#define MANY_ARCS_H

#include "load.h"

enum { SITES = 256, TARGETS = 256 };

#define FOUR(each, prefix, a, b, c, d)                                                             \
    each(prefix##a) each(prefix##b) each(prefix##c) each(prefix##d)
#define SIXTEEN(each, prefix)                                                                      \
    FOUR(each, prefix, 0, 1, 2, 3)                                                                 \
    FOUR(each, prefix, 4, 5, 6, 7) FOUR(each, prefix, 8, 9, a, b) FOUR(each, prefix, c, d, e, f)
#define SIXTY_FOUR(each, a, b, c, d)                                                               \
    SIXTEEN(each, target_##a)                                                                      \
    SIXTEEN(each, target_##b) SIXTEEN(each, target_##c) SIXTEEN(each, target_##d)
#define EACH_TARGET(each)                                                                          \
    SIXTY_FOUR(each, 0, 1, 2, 3)                                                                   \
    SIXTY_FOUR(each, 4, 5, 6, 7) SIXTY_FOUR(each, 8, 9, a, b) SIXTY_FOUR(each, c, d, e, f)

#define DEFINE_TARGET(name) static EMPTY_FUNCTION(name)
#define LIST_TARGET(name) name,
#define CALL_SITE(name) function();

EACH_TARGET(DEFINE_TARGET)
static void (*const targets[TARGETS])(void) = {EACH_TARGET(LIST_TARGET)};

UNPROFILED DISTINCT static void call_from_every_site(void (*function)(void))
{
    EACH_TARGET(CALL_SITE)
    __asm__ volatile("");
}

/* Makes one call on each of SITES * count arcs. */
PART_OF_CALLER void walk_arcs(int first_target, int count)
{
    for (int i = first_target; i < first_target + count; i++)
        call_from_every_site(targets[i % TARGETS]);
}

#endif
