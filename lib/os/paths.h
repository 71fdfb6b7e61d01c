#ifndef GMON2_PATHS_H
#define GMON2_PATHS_H

#include <stdbool.h>
#include <string.h>

/* The directory that was current when the program started; empty if that is unknown. */
extern char start_directory[];

void paths_prepare(void);

/* Into PATH_MAX bytes; empty if it is unknown. */
void read_current_directory(char *directory);

/* A relative path is looked for from the current directory, then from the start directory. The
 * result lasts until the next call. */
const char *path_made_absolute(const char *path);

/* Takes off what /proc puts after the path of a deleted file. Returns whether that was there. */
static inline bool cut_deleted_mark(char *text)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(text), mark_length = sizeof mark - 1;
    if (length <= mark_length || strcmp(text + length - mark_length, mark) != 0)
        return false;
    text[length - mark_length] = '\0';
    return true;
}

#endif
