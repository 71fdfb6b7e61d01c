#include "process_status.h"

#include "file.h"
#include "text.h"

unsigned process_status_number(const char *name)
{
    static char status[4096];
    long size = file_read_start("/proc/self/status", status, sizeof status - 1);
    status[size > 0 ? size : 0] = '\0';
    const char *digits = after_first(status, name);
    return digits ? take_number(&digits, 10) : 0;
}
