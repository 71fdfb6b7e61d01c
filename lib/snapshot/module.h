/* Says which file a recorded address lies in. A module is the executable or one shared library.
 * Everything here is for holders of the profile lock.
 *
 * Threads record run-time addresses, but gprof wants link-time ones: those of the file's symbol
 * table. While a library is loaded, the dynamic loader can translate between the two. After dlclose
 * it cannot, and another library may be mapped at the very same addresses.
 *
 * So when a library is unloaded, what was recorded in it is "parked": each of its addresses is
 * replaced by a made-up one that no code can have, and that holds the module's number and the
 * link-time address. module_of takes both kinds, so writers need not know of the difference. */
#ifndef GMON2_MODULE_H
#define GMON2_MODULE_H

#include "os/image_identity.h"
#include "os/layout_id.h"

#include <limits.h>
#include <sys/types.h>

/* Linkers make one, and BOLT or a linker script a few. The last stands for any further ones. */
enum { MOST_CODE_SEGMENTS = 8 };

struct code_segment {
    uintptr_t start, end, file_offset;
};

/* There is one for each file, however often and wherever it is loaded. */
struct module {
    struct module *next;
    unsigned number;   /* 1 for the executable, and counting up along the list */
    uint64_t identity; /* of path and build; the lowest bits are those of the build's stamp */
    const char *path;  /* by which it was loaded */
    char build_id[BUILD_ID_TEXT_SIZE];

    /* For the full profile; see module_files.h. */
    const char *present_path;
    const struct exports *exports;
    uintptr_t loaded_at; /* where this round of lookups found its code; else 0 */

    /* Run-time address less link-time address, when the module was first seen. The full profile
     * shows all loads of a library as if they had been at that place. */
    uintptr_t first_bias;
    /* The executable code: its whole link-time range, and the parts of that. */
    uintptr_t code_start, code_end;
    struct code_segment segments[MOST_CODE_SEGMENTS];
    size_t segment_count;
    /* The link-time address of _start or _init, or 0. A gmon file describes one module, so calls
     * from outside are shown as coming from here. */
    uintptr_t entry;

    /* Only in the executable: the run-time range to which monstartup limits the histogram. */
    uintptr_t timed_start, timed_end;
    /* A call or a basic block was counted in it, so it gets a gmon file. */
    bool has_counts;
};

static inline uint32_t module_build_stamp(const struct module *module)
{
    return (uint32_t)module->identity << BUILD_STAMP_SHIFT | BUILD_STAMP_TAG;
}

/* The head of the list of all modules. A library joins when an address in it is first looked up. */
extern struct module executable_module;

void modules_prepare(void);

/* Takes the range that monstartup was given. */
void executable_set_timed_range(uintptr_t low, uintptr_t high);

/* Copies the path. Without memory, the module keeps the one it has. */
void module_set_present_path(struct module *module, const char *path);

/* Lookups remember where they found libraries. Call this before each round of them, because
 * libraries may have come and gone since the last. */
void modules_forget_places(void);

/* module_of, for an address outside the executable. */
struct module *library_of(uint64_t address, uintptr_t *link_address);

/* Takes a run-time or a parked address, and gives its module and its link-time address. Returns
 * NULL for an address in no module, such as one in JIT code. */
static inline struct module *module_of(uint64_t address, uintptr_t *link_address)
{
    if (!in_executable(address))
        return library_of(address, link_address);
    *link_address = address - executable_image.bias;
    return &executable_module;
}

/* Whether a function starts at this run-time address, by the executable's unwind data. It is false
 * in libraries, and always true on architectures that have no such data. */
bool module_function_may_start_at(const struct module *module, uint64_t address);

/* The run-time range of a library's code. */
struct module_place {
    struct module *module; /* NULL until it is needed, and past the limit on libraries */
    uintptr_t start, end;
};

/* A library from its last destructors until dlclose returns. It may be unmapped at any moment in
 * that time, so all that must be known of it is copied here first. */
struct unloading_library {
    struct unloading_library *next;
    struct module_place place;
    pid_t thread_id;  /* of the thread in dlclose */
    bool is_unmapped; /* dlclose has returned, so another library may be in its place */
    struct module description;
    char path[PATH_MAX];
};

/* For the library that holds this address. NULL if there is none, or no memory. */
struct unloading_library *module_begin_unload(uintptr_t address, pid_t thread_id);

/* After dlclose, which may have unloaded several libraries: gives the next of them, or NULL. It is
 * valid until the lock is released. */
struct unloading_library *module_end_unload(pid_t thread_id);

/* An address outside the library comes back as it is. */
uint64_t parked_address(struct unloading_library *library, uint64_t address);

void modules_after_fork(void);

#endif
