/* The kernel's view of which files are mapped, from /proc. Call with signals blocked, and one
 * thread at a time. */
#ifndef GMON2_MAPPED_FILES_H
#define GMON2_MAPPED_FILES_H

#include <stdbool.h>
#include <stdint.h>

struct mapped_file {
    uintptr_t start, end;
    uint64_t inode;
    const char *path; /* where it is now, or was last */
    bool is_deleted;  /* or replaced; a memfd is so from the start */
};

typedef void mapped_file_visitor(void *closure, const struct mapped_file *file);

/* Visits the mappings that hold code. Without /proc there are none. */
void mapped_files_visit(mapped_file_visitor *visit, void *closure);

#endif
