/* What .eh_frame and the exception tables say about a file's code. */
#ifndef PLAN_UNWIND_ENTRIES_H
#define PLAN_UNWIND_ENTRIES_H

#include "plan/image.h"

enum first_frame {
    FRAME_UNKNOWN,  /* there is no entry */
    FRAME_OF_CALL,  /* the stack holds a return address, and nothing on top of it */
    FRAME_OTHER,    /* as in a function's cold part */
    FRAME_OUTERMOST /* a thread or a signal's return starts here */
};

struct unwind_entry {
    uint64_t start, end;
    enum first_frame first_frame;
    bool has_unread_pads; /* its exception table is in a form that is not known here */
};

/* Where an exception goes from the calls in a stretch of code. */
struct landing_pad {
    uint64_t calls_start, calls_end, address;
};

/* Of struct unwind_entry. Adds to `pads`, which is of struct landing_pad. */
GArray *unwind_entries_read(const struct image *image, GArray *pads);

#endif
