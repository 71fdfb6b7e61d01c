#include "beacon.h"

#include "beacon_layout.h"
#include "kernel.h"

#include <stdatomic.h>
#include <sys/auxv.h>

static char *_Atomic beacon;

void beacon_light(int signal)
{
    size_t page = getauxval(AT_PAGESZ), offset = (BEACON_BASE_PAGES + signal) * page;
    char *start = kernel_reserve_shared(offset + page);
    if (!start)
        return;
    kernel_unmap(start, offset);
    beacon = start + offset;
}

bool beacon_put_out(void)
{
    char *page = atomic_exchange(&beacon, NULL);
    if (page)
        kernel_unmap(page, 1);
    return page != NULL;
}

bool beacon_is_lit(void)
{
    return beacon != NULL;
}
