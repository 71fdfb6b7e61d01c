/* Keeps the signal actions that the program believes in, and derives the real ones from them. */
#ifndef GMON2_ACTIONS_H
#define GMON2_ACTIONS_H

#include "os/signal_set.h"

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* From here on, `handler` gets the carrier signal. */
void actions_share_carrier(signal_handler *handler);

/* From here on it also gets the dump signal, and any signal that may be about to end the process.
 */
void actions_catch_endings(int dump_signal);

/* sigaction as the program sees it. */
int actions_change(int number, const struct sigaction *action, struct sigaction *old_action);

/* The program's action for a signal that is being delivered; SA_RESETHAND takes effect. */
void actions_take(int number, struct sigaction *action);

bool actions_program_handles(int number);

/* The program's handlers are sampled too, unless it handles the carrier itself and wants that
 * blocked, or a second frame might not fit on its signal stack. */
signal_set actions_mask_for_handler(const struct sigaction *action);
void actions_note_tight_stack(void);

/* Around exec, which keeps a signal ignored only if it really is. */
void actions_reveal_ignored(bool reveal);

/* Whether the signal is caught only to write the profile before it kills. */
bool actions_would_end_process(int number);

void actions_after_fork(pid_t parent);

bool signal_is_deadly(int number);

static inline bool action_has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

#endif
