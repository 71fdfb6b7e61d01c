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

/* Of struct unwind_entry. Adds the addresses of landing pads to `pads`, as uint64_t. */
GArray *unwind_entries_read(const struct image *image, GArray *pads);

#endif
