#include "watch/memory_map.h"

#include <glib.h>
#include <stdlib.h>

/* "start-end rights offset device inode   path" */
static bool parse_line(char *text, struct map_line *line)
{
    enum { RANGE, RIGHTS, OFFSET, DEVICE, INODE, FIELD_COUNT };
    static const char DELETED[] = " (deleted)";
    char *fields[FIELD_COUNT], *dash = NULL;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = strsep(&text, " ");
    if (!fields[INODE] || strlen(fields[RIGHTS]) != strlen("rwxp"))
        return false;
    line->start = strtoull(fields[RANGE], &dash, 16);
    if (*dash != '-')
        return false;
    line->end = strtoull(dash + 1, NULL, 16);
    line->rights = fields[RIGHTS];
    line->file_offset = strtoull(fields[OFFSET], NULL, 16);
    line->inode = strtoull(fields[INODE], NULL, 10);
    line->is_deleted = text && g_str_has_suffix(text, DELETED);
    if (line->is_deleted)
        text[strlen(text) - strlen(DELETED)] = '\0';
    line->path = text ? text + strspn(text, " ") : "";
    return true;
}

bool take_map_line(char **text, struct map_line *line)
{
    for (char *next; (next = strsep(text, "\n"));) {
        if (parse_line(next, line))
            return true;
    }
    return false;
}
