/* The lines of a process's "maps" file. */
#ifndef WATCH_MEMORY_MAP_H
#define WATCH_MEMORY_MAP_H

#include <stdbool.h>
#include <stdint.h>

struct map_line {
    uint64_t start, end, file_offset, inode;
    const char *rights; /* such as "r-xp" */
    const char *path;   /* or a name in brackets; empty for anonymous memory */
    bool is_deleted;
};

/* Takes the next line off the file's text, which it changes and which the line points into. False
 * at the end, or if the text is NULL. */
bool take_map_line(char **text, struct map_line *line);

static inline bool is_executable(const struct map_line *line)
{
    return line->rights[2] == 'x';
}

#endif
