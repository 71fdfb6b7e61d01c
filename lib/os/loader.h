/* What the dynamic loader has mapped, asked without taking its lock. */
#ifndef GMON2_LOADER_H
#define GMON2_LOADER_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image {
    const char *path;
    uintptr_t bias; /* run-time address less link-time address */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    uintptr_t code_start, code_end; /* run-time addresses that span all segments of code */
};

#define FOR_EACH_SEGMENT(segment, image)                                                           \
    for (const ElfW(Phdr) * (segment) = (image)->segments;                                         \
         (segment) < (image)->segments + (image)->segment_count; (segment)++)

static inline bool is_code_segment(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

static inline bool image_holds_code(const struct image *image, uintptr_t address)
{
    return address >= image->code_start && address < image->code_end;
}

extern struct image executable_image;

/* The run-time address of _start. */
extern uintptr_t executable_entry;

/* Set by runtime.ld. */
extern const char runtime_code_start[] __attribute__((visibility("hidden")));
extern const char runtime_code_end[] __attribute__((visibility("hidden")));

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

/* 0 if the dynamic section lacks the tag. */
uintptr_t image_dynamic_value(const struct image *image, int tag);

/* Also writes where the loader has made the page read-only. False if the kernel refuses. */
bool image_write_word(const struct image *image, uintptr_t *place, uintptr_t value);

/* Returns the size of the note's content, 0 if there is none. The owner is padded with NULs. */
size_t image_note(const struct image *image, const char owner[4], unsigned type,
                  const unsigned char **bytes);

#endif
