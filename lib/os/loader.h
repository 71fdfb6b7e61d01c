/* What the dynamic loader has mapped, asked without taking its lock. */
#ifndef GMON2_LOADER_H
#define GMON2_LOADER_H

#include "compiler.h"
#include "image.h"

extern struct image executable_image;

/* The run-time address of _start. */
extern uintptr_t executable_entry;

/* Set by runtime.ld. */
extern HIDDEN const char runtime_code_start[], runtime_code_end[];

static inline bool in_runtime(uint64_t address)
{
    return address >= (uintptr_t)runtime_code_start && address < (uintptr_t)runtime_code_end;
}

/* The program's own code: without the runtime, where that is linked in. */
static inline bool in_executable(uint64_t address)
{
    return address >= executable_image.code_start && address < executable_image.code_end &&
           !in_runtime(address);
}

void loader_prepare(void);

/* Without _dl_find_object, finding a library depends on being told of these events. */
void loader_note_load(void);
void loader_before_dlclose(void);
void loader_after_dlclose(void);
void loader_after_fork(void);

/* The list that the loader keeps for debuggers. NULL in most static programs. */
const struct r_debug *loader_debug_list(void);

/* Gives the images that the program started with, in the order in which the loader searches them.
 * They are never unloaded. A walk begins all zero. */
struct start_up_walk {
    const struct link_map *node;
    size_t visited;
};
bool start_up_next_image(struct start_up_walk *walk, struct image *image);

struct library {
    uintptr_t start, end;
    uintptr_t eh_frame_hdr; /* 0 if it has none */
    const char *path;
    uintptr_t bias;
    /* The widest gap between segments. The kernel leaves ld.so's free for other libraries. */
    uintptr_t gap_start, gap_size;
};

/* Gives only the first three members. Another thread may be unloading what they point to. */
bool library_at(uintptr_t address, struct library *library);

/* Where the library that holds the address is mapped, or 0. */
uintptr_t library_base_at(uintptr_t address);

bool library_image_at(uintptr_t address, struct image *image);

/* A library's or the executable's. */
bool image_at(uintptr_t address, struct image *image);

#endif
