#include "clash.h"

#include "destination.h"
#include "names.h"
#include "os/file.h"
#include "os/message.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static bool find_directory(const char *path, struct file_status *directory)
{
    static char buffer[PATH_MAX];
    struct text name = TEXT_IN(buffer);
    text_add_directory_of(&name, path);
    text_add(&name, ".");
    return file_status_at(buffer, directory) == 0;
}

/* By the directories, because the file itself may not have been written yet. */
static bool are_one_file(const char *first, const char *second)
{
    struct file_status file, directories[2];
    if (strcmp(base_name(first), base_name(second)) != 0)
        return false;
    bool is_stream = file_status_at(first, &file) == 0 && !S_ISREG(file.mode);
    return !is_stream && find_directory(first, &directories[0]) &&
           find_directory(second, &directories[1]) &&
           directories[0].identity == directories[1].identity;
}

void avoid_gmon_file(struct text *path)
{
    static char buffer[PATH_MAX];
    struct text gmon_path = TEXT_IN(buffer);
    name_gmon_file(&gmon_path);
    if (!are_one_file(path->chars, gmon_path.chars))
        return;
    text_add(path, ".pb");
    if (is_news(path->chars, -EEXIST))
        SAY("GMON2_PROFILE names the gmon file, ", gmon_path.chars,
            ", so the full profile goes to ", path->chars);
}
