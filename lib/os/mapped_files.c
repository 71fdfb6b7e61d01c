#include "mapped_files.h"

#include "file.h"
#include "paths.h"
#include "text.h"

#include <limits.h>

static const char *next_field(const char *next)
{
    while (*next && *next != ' ')
        next++;
    while (*next == ' ')
        next++;
    return next;
}

/* A line is: START-END RIGHTS OFFSET DEVICE INODE PATH. */
static void visit_line(char *line, mapped_file_visitor *visit, void *closure)
{
    const char *next = line;
    struct mapped_file file = {.start = take_number(&next, 16)};
    next += *next == '-';
    file.end = take_number(&next, 16);
    const char *rights = next_field(next), *inode = next_field(next_field(next_field(rights)));
    file.path = next_field(inode);
    if (*file.path != '/' || rights[2] != 'x')
        return;
    file.inode = take_number(&inode, 10);
    file.is_deleted = cut_deleted_mark(line);
    visit(closure, &file);
}

void mapped_files_visit(mapped_file_visitor *visit, void *closure)
{
    static char piece[4096], line[PATH_MAX + 128];
    int descriptor = file_open("/proc/self/maps", O_RDONLY, 0);
    if (descriptor < 0)
        return;
    size_t length = 0;
    for (long got; (got = file_read(descriptor, piece, sizeof piece)) > 0;) {
        for (long i = 0; i < got; i++) {
            if (piece[i] == '\n') {
                line[length] = '\0';
                visit_line(line, visit, closure);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = piece[i];
            }
        }
    }
    file_close(descriptor);
}
