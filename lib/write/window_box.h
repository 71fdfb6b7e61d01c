/* This process's end of the memory that it shares with `gmon2 record` for one window. It holds no
 * descriptor and needs no path, so it outlasts chroot and a change of user. For holders of the
 * profile lock. */
#ifndef GMON2_WINDOW_BOX_H
#define GMON2_WINDOW_BOX_H

#include "os/shared_memory.h"
#include "snapshot/snapshot.h"
#include "window_layout.h"

/* All zero when closed. */
struct box {
    struct shared_memory memory;
    uint32_t letter; /* its index and 1; 0 before the first answer */
};

bool box_open_by_token(struct box *box, uint32_t token);
bool box_open_in_drop_box(struct box *box);
void box_close(struct box *box);

static inline bool box_is_open(const struct box *box)
{
    return box->memory.base != NULL;
}

uint64_t box_window(const struct box *box);
enum window_phase box_phase(const struct box *box);
bool box_lease_has_run_out(const struct box *box);

void box_answer(struct box *box, enum letter_state state);

/* Answers with this state, or with LETTER_NO_MEMORY. A later profile replaces an earlier one. */
void box_post(struct box *box, const struct snapshot *snapshot, enum letter_state state);

void box_after_fork(struct box *box);

#endif
