#include "wanted.h"

#include "os/libc.h"
#include "os/symbols.h"
#include "os/text.h"
#include "planner.h"

#include <fnmatch.h>
#include <string.h>

/* A program may bring its own, as those with gnulib or libiberty do. */
static __typeof__(fnmatch) *libcs_fnmatch(void)
{
    struct image libc;
    const ElfW(Sym) *symbol =
        library_image_at(libc_address(), &libc) ? image_definition(&libc, "fnmatch", NULL) : NULL;
    return symbol ? (__typeof__(fnmatch) *)(libc.bias + symbol->st_value) : fnmatch;
}

bool library_is_wanted(const char *path)
{
    for (const char *pattern = planner_patterns(); *pattern; pattern += strlen(pattern) + 1) {
        const char *name = base_name(pattern) == pattern ? base_name(path) : path;
        if (libcs_fnmatch()(pattern, name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}
