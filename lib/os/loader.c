#include "loader.h"

#include "kernel.h"
#include "library_list.h"
#include "paths.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>

#ifdef DLFO_EH_SEGMENT_TYPE
#define HAS_FIND_OBJECT true
#else
/* glibc 2.35 added this. A library built for an older one uses it where it finds it. */
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start, *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long rest[9]; /* enough for every target */
};
extern int _dl_find_object(void *address, struct dl_find_object *result) __attribute__((weak));
#define HAS_FIND_OBJECT (_dl_find_object != NULL)
#endif

struct image executable_image;
uintptr_t executable_entry;
static size_t start_up_count;
static const struct r_debug *debug_list;

static int take_first_image(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void)size, (void)unused;
    executable_image.bias = first->dlpi_addr;
    executable_image.segments = first->dlpi_phdr;
    executable_image.segment_count = first->dlpi_phnum;
    return 1;
}

/* As in `ld.so ./prog`. The kernel then takes the loader for the executable. */
static bool was_started_by_loader(void)
{
    FOR_EACH_SEGMENT(segment, &executable_image) {
        if (segment->p_type == PT_INTERP)
            return getauxval(AT_BASE) == 0;
    }
    return false;
}

/* Read at start-up: the link is gone after a chroot, or once the main thread has ended. */
static const char *path_of_executable(void)
{
    static char path[PATH_MAX];
    long length = KERNEL_CALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    if (length <= 0 || was_started_by_loader())
        return (const char *)getauxval(AT_EXECFN);
    cut_deleted_mark(path);
    return path;
}

void loader_prepare(void)
{
    dl_iterate_phdr(take_first_image, NULL);
    image_find_code(&executable_image);
    debug_list = (const void *)image_dynamic_value(&executable_image, DT_DEBUG);
    for (const struct link_map *node = debug_list ? debug_list->r_map : NULL; node;
         node = node->l_next)
        start_up_count++;
    loader_note_load();
    images_prepare();
    executable_entry = getauxval(AT_ENTRY);
    executable_image.path = path_of_executable();
}

const struct r_debug *loader_debug_list(void)
{
    return debug_list;
}

void loader_note_load(void)
{
    if (!HAS_FIND_OBJECT)
        library_list_update();
}

void loader_before_dlclose(void)
{
    if (!HAS_FIND_OBJECT)
        library_list_before_dlclose();
}

void loader_after_dlclose(void)
{
    if (!HAS_FIND_OBJECT)
        library_list_after_dlclose();
}

void loader_after_fork(void)
{
    if (!HAS_FIND_OBJECT)
        library_list_after_fork();
}

/* Leaves out the path and the bias: glibc's record of them goes with the library. */
static const struct link_map *find_object(uintptr_t address, struct library *library)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return NULL;
    library->start = (uintptr_t)object.dlfo_map_start;
    library->end = (uintptr_t)object.dlfo_map_end;
    library->eh_frame_hdr = (uintptr_t)object.dlfo_eh_frame;
    return object.dlfo_link_map;
}

bool library_at(uintptr_t address, struct library *library)
{
    return HAS_FIND_OBJECT ? find_object(address, library) != NULL
                           : library_list_find_quickly(address, library);
}

uintptr_t library_base_at(uintptr_t address)
{
    struct library library;
    return library_at(address, &library) ? library.start : 0;
}

static bool find_with_path(uintptr_t address, struct library *library)
{
    if (!HAS_FIND_OBJECT)
        return library_list_find(address, library);
    const struct link_map *node = find_object(address, library);
    if (node) {
        library->path = node->l_name;
        library->bias = node->l_addr;
    }
    return node != NULL;
}

bool library_image_at(uintptr_t address, struct image *image)
{
    struct library library;
    if (!find_with_path(address, &library) || library.bias == executable_image.bias)
        return false;
    const ElfW(Ehdr) *header = (const void *)library.start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    image->path = library.path;
    image->bias = library.bias;
    image->segments = (const void *)(library.start + header->e_phoff);
    image->segment_count = header->e_phnum;
    image_find_code(image);
    return true;
}

bool image_at(uintptr_t address, struct image *image)
{
    if (!image_holds_code(&executable_image, address))
        return library_image_at(address, image);
    *image = executable_image;
    return true;
}

bool start_up_next_image(struct start_up_walk *walk, struct image *image)
{
    while (walk->visited < start_up_count) {
        walk->node = walk->visited++ ? walk->node->l_next : debug_list->r_map;
        if (image_at(walk->visited == 1 ? executable_image.code_start : (uintptr_t)walk->node->l_ld,
                     image))
            return true;
    }
    return false;
}
