/* The exec family. libc's members call its own execve directly, and a static link has no second
 * name for them, so all are built here on execve. */
#include "process/exec.h"

#include "errors.h"
#include "os/compiler.h"
#include "os/environment.h"
#include "os/kernel.h"
#include "os/libc.h"
#include "os/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

typedef int executor(const char *file, char *const arguments[], char *const environment[]);

static int execute_or_interpret(const char *path, char *const arguments[],
                                char *const environment[])
{
    libc_execve(path, arguments, environment);
    if (errno != ENOEXEC)
        return -1;
    size_t count = 0;
    while (arguments[count])
        count++;
    char *for_shell[count + 3];
    size_t used = 0;
    for_shell[used++] = "/bin/sh";
    for_shell[used++] = (char *)path;
    for (size_t i = 1; i < count; i++)
        for_shell[used++] = arguments[i];
    for_shell[used] = NULL;
    return libc_execve(for_shell[0], for_shell, environment);
}

static bool is_not_here(int error)
{
    return error == ENOENT || error == ENOTDIR || error == ESTALE || error == ENODEV ||
           error == ETIMEDOUT;
}

static int search_and_execute(const char *file, char *const arguments[], char *const environment[])
{
    if (base_name(file) != file || !file[0])
        return execute_or_interpret(file, arguments, environment);
    const char *directories = environment_find("PATH");
    bool was_refused = false;
    for (const char *start = directories ? directories : "/bin:/usr/bin", *end;; start = end + 1) {
        for (end = start; *end && *end != ':';)
            end++;
        char buffer[PATH_MAX];
        struct text path = TEXT_IN(buffer);
        text_add_span(&path, start, end - start);
        text_add(&path, end > start ? "/" : "");
        text_add(&path, file);
        errno = ENOENT;
        if (!path.overflowed)
            execute_or_interpret(buffer, arguments, environment);
        was_refused |= errno == EACCES;
        if (errno != EACCES && !is_not_here(errno))
            return -1;
        if (!*end)
            return with_errno(was_refused ? -EACCES : -errno);
    }
}

static int execute(executor *how, const char *file, char *const arguments[],
                   char *const environment[])
{
    struct exec_attempt attempt = exec_begin();
    how(file, arguments, environment);
    return exec_failed(attempt);
}

static int execute_list(executor *how, const char *file, const char *first, va_list *rest,
                        bool has_environment)
{
    size_t count = 0;
    va_list counting;
    va_copy(counting, *rest);
    for (const char *next = first; next; next = va_arg(counting, const char *))
        count++;
    va_end(counting);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(*rest, char *);
    return execute(how, file, arguments, has_environment ? va_arg(*rest, char **) : environ);
}

#define LIST_FORM(name, how, has_environment)                                                      \
    INTERPOSER int name(const char *file, const char *first, ...)                                  \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = execute_list(how, file, first, &rest, has_environment);                       \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_FORM(execl, libc_execve, false)
LIST_FORM(execle, libc_execve, true)
LIST_FORM(execlp, search_and_execute, false)

INTERPOSER int execve(const char *path, char *const arguments[], char *const environment[])
{
    return execute(libc_execve, path, arguments, environment);
}

INTERPOSER int execv(const char *path, char *const arguments[])
{
    return execute(libc_execve, path, arguments, environ);
}

INTERPOSER int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return execute(search_and_execute, file, arguments, environment);
}

INTERPOSER int execvp(const char *file, char *const arguments[])
{
    return execute(search_and_execute, file, arguments, environ);
}

static int execute_at(int directory, const char *path, char *const arguments[],
                      char *const environment[], int flags)
{
    struct exec_attempt attempt = exec_begin();
    errno = -KERNEL_CALL(SYS_execveat, directory, path, arguments, environment, flags);
    return exec_failed(attempt);
}

INTERPOSER int execveat(int directory, const char *path, char *const arguments[],
                        char *const environment[], int flags)
{
    return execute_at(directory, path, arguments, environment, flags);
}

INTERPOSER int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    if (descriptor < 0)
        return with_errno(-EINVAL);
    return execute_at(descriptor, "", arguments, environment, AT_EMPTY_PATH);
}
