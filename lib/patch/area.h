/* Memory for stubs, within reach of the code that calls them. For the holder of the code lock. */
#ifndef GMON2_PATCH_AREA_H
#define GMON2_PATCH_AREA_H

#include "os/compiler.h"
#include "unwind/stub_origin.h"

/* A stub may start at `first`, and every `step` bytes from there up to `last`. */
struct places {
    uintptr_t first, last, step;
};

/* Free room at one of the places in an area that exists, or 0. */
uintptr_t area_find_room(struct places places, size_t size);

/* The same in a new area, as near to the address as can be. */
uintptr_t area_make_room(struct places places, size_t size, uintptr_t near);

/* Puts a stub in such room, for the life of the process. */
bool area_store(uintptr_t room, const void *code, size_t size, struct stub_origin origin);

/* Whether libgcc's unwinder is told of areas outside the runtime's own image. */
extern bool areas_are_announced;

/* Under `record --calls`, such areas are made even if it is not. */
extern bool areas_are_needed;

/* Whether a site was left alone for want of either. */
extern bool area_was_withheld;

/* The port's: an area in the runtime's own image, which every unwinder knows, and the
 * .eh_frame_hdr with its .eh_frame that each other area gets. */
extern HIDDEN char own_stub_area[2 * STUB_AREA_SIZE];
extern HIDDEN const char stub_area_header[STUB_AREA_HEADER];

#endif
