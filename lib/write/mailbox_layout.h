/* What the runtime and `gmon2 record` agree on.
 *
 * The drop box is a directory for each process's full profile. The mailbox is shared memory for
 * the full profiles of processes that can no longer reach their directory. Under `record` it is a
 * sparse file in the drop box, which each program maps when it starts. */
#ifndef GMON2_MAILBOX_LAYOUT_H
#define GMON2_MAILBOX_LAYOUT_H

#include <stdint.h>

/* A GMON2_PROFILE in a directory whose name ends so is in a drop box. */
#define DROP_BOX_SUFFIX ".gmon2-drop-box"
#define MAILBOX_NAME ".mailbox"
/* Starts the name of a copy of a deleted binary. Its build ID follows, or its layout ID and name.
 */
#define COPY_PREFIX "copy-"

enum { MAILBOX_LETTERS = 65536 };

/* One process's full profile. */
struct letter {
    /* The offset of its bytes in the high half, and their number in the low. 0: nothing to take. */
    _Alignas(8) _Atomic uint64_t extent;
    uint64_t process_began;
    uint32_t process, unused;
};

/* Every process of the run can write here, so a reader checks each number. */
struct mailbox {
    _Alignas(8) _Atomic uint64_t bytes_taken;
    _Atomic uint32_t letters_taken, unused;
    struct letter letters[MAILBOX_LETTERS];
    /* The letters' bytes follow. */
};

#endif
