#ifndef SYMBOLS_BUILD_ID_H
#define SYMBOLS_BUILD_ID_H

#include <elfutils/libdwelf.h>
#include <glib.h>

#include "support/text.h"

/* In hex; empty if there is none. The caller frees it. */
static inline char *read_build_id(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return text_hex(bytes, MAX(size, 0));
}

#endif
