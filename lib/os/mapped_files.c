#include "mapped_files.h"

#include "file.h"

#include <limits.h>
#include <string.h>

static uint64_t take_number(char **next, unsigned base)
{
    uint64_t number = 0;
    for (char c; ((c = **next) >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); ++*next)
        number = number * base + (c <= '9' ? c - '0' : c - 'a' + 10);
    return number;
}

static char *next_field(char *next)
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
    static const char DELETED[] = " (deleted)";
    struct mapped_file file = {.start = take_number(&line, 16)};
    line += *line == '-';
    file.end = take_number(&line, 16);
    char *rights = next_field(line), *inode = next_field(next_field(next_field(rights)));
    char *path = next_field(inode);
    if (*path != '/' || rights[2] != 'x')
        return;
    file.inode = take_number(&inode, 10);
    file.path = path;
    size_t length = strlen(path);
    char *suffix = path + (length >= sizeof DELETED ? length - (sizeof DELETED - 1) : 0);
    file.is_deleted = strcmp(suffix, DELETED) == 0;
    if (file.is_deleted)
        *suffix = '\0';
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
