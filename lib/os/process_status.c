#include "process_status.h"

#include "file.h"
#include "text.h"

unsigned process_status_number(const char *name)
{
    static char status[4096];
    int descriptor = file_open("/proc/self/status", O_RDONLY, 0);
    if (descriptor < 0)
        return 0;
    long size = KERNEL_CALL(SYS_read, descriptor, status, sizeof status - 1);
    file_close(descriptor);
    status[size > 0 ? size : 0] = '\0';
    const char *digit = after_first(status, name);
    unsigned number = 0;
    for (; digit && *digit >= '0' && *digit <= '9'; digit++)
        number = number * 10 + (*digit - '0');
    return number;
}
