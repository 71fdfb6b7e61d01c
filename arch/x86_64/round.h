/* The branches that one round of patching turns to stubs, and where those stubs may lie. A branch
 * only ever becomes another of the same size, so a thread that sees old code is merely slower. */
#ifndef GMON2_ROUND_H
#define GMON2_ROUND_H

#include "stub.h"

/* The end of an instruction, and where the distance before it leads. */
struct branch {
    uintptr_t end, target;
    bool becomes_direct; /* call *target(%rip) becomes addr32 call stub */
};

void round_begin(void);
bool round_is_full(void);

/* Whether no other thread could see half of a change to these bytes. */
bool round_can_change_whole(uintptr_t start, size_t size);
bool round_may_lead_anywhere(struct branch branch);

/* Both give an address for a stub whose site and size are set, or 0. The second is only for a
 * branch that may lead anywhere. */
uintptr_t round_find_room(const struct stub *stub, struct branch branch);
uintptr_t round_find_room_at_granule_end(const struct stub *stub);

/* Stores the stub now. The branch is turned to it at the end of the round. */
bool round_add(struct stub *stub, struct branch branch);

/* Where the branch will lead after this round. */
uintptr_t round_coming_target(struct branch branch);

/* Returns how many branches it has turned. */
unsigned round_end(void);

#endif
