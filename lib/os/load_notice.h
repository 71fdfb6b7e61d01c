/* Tells parts of the runtime about each library that is loaded while the program runs.
 *
 * The notice comes from the library's own _init, which calls __gmon_start__. Interposing dlopen
 * would be too late for constructors, and would make the loader search by our RUNPATH and $ORIGIN
 * in place of the caller's.
 *
 * No notice comes for a library without _init (RISC-V, -nostartfiles) or in another namespace, and
 * maybe none if the runtime was linked from the archive. */
#ifndef GMON2_LOAD_NOTICE_H
#define GMON2_LOAD_NOTICE_H

#include "loader.h"

/* Runs in the loading thread, under the loader's lock, after the library's relocation and before
 * its constructors. May be called for the libraries that the program starts with, too. */
typedef void load_handler(const struct image *library);

struct load_subscription {
    load_handler *handler;
    struct load_subscription *next;
};

/* At start-up. The subscription must be static. */
void load_notice_subscribe(struct load_subscription *subscription);

/* Whether the image's _init calls __gmon_start__. */
bool load_notice_comes_for(const struct image *image);

/* For a handler. Visits the libraries that one dlopen has brought along with this one, and this
 * one. All are relocated, and this one's constructors may call any of them before its own notice.
 */
void load_notice_visit_batch(const struct image *library, load_handler *visit);

/* Once at start-up, after loader_prepare. */
void load_notice_prepare(void);

/* From __gmon_start__, with its return address. */
void load_notice_give(uintptr_t address_in_library);

#endif
