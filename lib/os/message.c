#include "message.h"

#include "file.h"
#include "lock.h"
#include "text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static struct lock line_lock;

void say_parts(const char *const *parts)
{
    /* Not on the stack, which may be a small signal stack. */
    static char buffer[PATH_MAX + 256];

    lock_take(&line_lock);
    struct text line = TEXT_IN(buffer);
    text_add(&line, "libgmon2: ");
    for (; *parts; parts++)
        text_add(&line, *parts);
    /* A user's path or value must not end the line or steer the terminal. */
    for (char *next = buffer; *next; next++)
        if ((unsigned char)*next < ' ')
            *next = '?';
    buffer[line.length] = '\n';
    file_write(STDERR_FILENO, buffer, line.length + 1);
    lock_release(&line_lock);
}

const char *error_text(int error)
{
#ifdef __GLIBC__
    /* glibc's strerror translates, which takes a lock. */
    const char *description = strerrordesc_np(-error);
    return description ? description : "Unknown error";
#else
    return strerror(-error);
#endif
}

void messages_after_fork(void)
{
    lock_clear(&line_lock);
}
