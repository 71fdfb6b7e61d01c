/* The modules whose calls are counted by a plan; docs/counting.md has the method. An arc through a
 * tap has for its callee the tap's address plus one. */
#ifndef GMON2_PATCH_TAPS_H
#define GMON2_PATCH_TAPS_H

#include "os/loader.h"
#include "plan_layout.h"

#include <sys/types.h>

struct tap {
    const struct planned_tap *planned;
    uintptr_t address;
    uintptr_t stub; /* the one that calls the hook */
    /* Where the jump to that stub ends. Hot callers get stubs between the two. */
    uintptr_t jump_end;
    uintptr_t last_callee; /* of an exit, once its library is being unloaded */
    uint8_t code[MOST_MOVED_BYTES];
};

/* A module is lost if it was unloaded behind the runtime's back. */
enum planned_state { PLANNED_GONE, PLANNED_LOADED, PLANNED_UNLOADING, PLANNED_LOST };

/* Never freed: it serves again if the library comes back to the same place. */
struct planned_module {
    struct planned_module *next;
    const struct plan *plan;
    uintptr_t bias;
    const void *segments; /* the image's */
    uintptr_t code_start, code_end;
    struct unplanned_image *loss; /* to be listed if it is lost */
    bool has_given_notice;
    _Atomic enum planned_state state;
    pid_t unloading_thread;
    struct tap taps[];
};

/* Newest first. It only grows, under the code lock, and may be read at any time. */
extern struct planned_module *planned_modules;

/* The module in that state whose code holds the address, or NULL. */
struct planned_module *planned_module_at(uintptr_t address, enum planned_state state);

/* NULL if the image has no taps. */
struct planned_module *planned_module_of(const struct image *image);

bool planned_module_is_mapped(const struct planned_module *module);

/* NULL unless the callee is that of one of the module's taps. The module may be NULL. */
const struct tap *tap_of(const struct planned_module *module, uintptr_t callee);

static inline bool tap_is_exit(const struct tap *tap)
{
    return tap->planned->import_name != 0;
}

/* The rest is for holders of the profile lock. */

/* The callee as a profile shows it: for an exit, in the function that it leads to. 0 if that counts
 * the same calls itself. */
uint64_t callee_behind_exit(uint64_t callee);

/* While the library that holds the address is still mapped; and once its counts are parked. */
void taps_begin_unload(uintptr_t address, pid_t thread_id);
void taps_end_unload(pid_t thread_id);

/* The rest is the port's. Where an exit leads now, and whether code counts the calls of itself. */
uintptr_t exit_destination(const struct tap *exit);
bool code_counts_its_calls(uintptr_t entry);

/* For the holder of the code lock, while no other thread can run the module's code. It makes the
 * stubs that are missing, and turns the code to them. */
bool taps_install(struct planned_module *module);

#endif
