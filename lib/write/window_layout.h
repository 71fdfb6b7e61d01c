/* What the runtime and `gmon2 record` agree on about a window: a stretch of time that is recorded
 * apart from a process's own profile. docs/windows.md tells how the parts work together.
 *
 * A released runtime cannot be changed, so any change here needs another os/beacon_layout.h. */
#ifndef GMON2_WINDOW_LAYOUT_H
#define GMON2_WINDOW_LAYOUT_H

#include <stdint.h>

/* A knock is the carrier signal with SI_QUEUE and this in si_errno. Its si_int is 0 to have the
 * process look at its boxes, or else the token of a new box. */
enum { KNOCK_MARK = 0x676d6f32 };

/* A box is the file PLACE/.gmon2-window-TOKEN, as the process sees it. The token has eight hex
 * digits, and its lowest bits choose the place. */
#define WINDOW_PLACES                                                                              \
    {                                                                                              \
        "/tmp", "/dev/shm", "/var/tmp", ".", ""                                                    \
    }
#define WINDOW_FILE_PREFIX ".gmon2-window-"
enum { WINDOW_PLACE_MASK = 7 };

/* The box of a program that `record` has started lies beside its mailbox. */
#define WINDOW_FILE_IN_DROP_BOX ".window"

enum { WINDOW_LETTERS = 65536, MOST_WINDOW_BOX_SIZE = 1 << 30 };

enum window_phase { WINDOW_IS_AHEAD, WINDOW_IS_OPEN, WINDOW_IS_OVER };

enum letter_state {
    LETTER_IS_BLANK,
    LETTER_RECORDS,
    /* The rest are final. */
    LETTER_POSTED,
    LETTER_POSTED_EARLY,   /* since the lease ran out, or the process set a seccomp filter */
    LETTER_POSTED_AT_EXEC, /* unless that fails */
    LETTER_MOVED,          /* to another box of the same window */
    LETTER_TOO_MANY_WINDOWS,
    LETTER_NO_MEMORY,
};

/* One process's part. */
struct window_letter {
    /* The offset of its full profile in the high half, and the size in the low. */
    _Alignas(8) _Atomic uint64_t extent;
    uint32_t process; /* as it knows itself */
    _Atomic uint32_t state;
};

/* The invited process and its children can write here, so the command checks each number. */
struct window_box {
    uint32_t mark; /* KNOCK_MARK */
    _Atomic uint32_t phase;
    _Alignas(8) uint64_t window; /* the same in all boxes of a window */
    /* The command keeps moving this on. Once CLOCK_REALTIME has passed it, the window is over. */
    _Alignas(8) _Atomic uint64_t lease_end;
    _Alignas(8) _Atomic uint64_t bytes_taken;
    _Atomic uint32_t letters_taken, unused;
    struct window_letter letters[WINDOW_LETTERS];
    /* The profiles' bytes follow. */
};

#endif
