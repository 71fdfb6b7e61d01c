/* What the command says on stderr. */
#ifndef SUPPORT_MESSAGES_H
#define SUPPORT_MESSAGES_H

#include <glib.h>
#include <stdbool.h>

enum { STATUS_FAILED = 1, STATUS_USAGE = 2 };

void note(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* For what may hold of several profiles alike: the same words are not said again. */
void note_once(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_GNUC_NORETURN void fatal(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_GNUC_NORETURN void fatal_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* For code that leaves the decision to its caller: sets *error and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Shows how far long work has come, if stderr is a terminal. */
void progress(const char *task, size_t done, size_t total);
void progress_clear(void);

#endif
