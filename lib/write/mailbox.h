/* Takes the full profile of a process that cannot write its file to one that can: `gmon2 record`,
 * or else an ancestor. */
#ifndef GMON2_MAILBOX_H
#define GMON2_MAILBOX_H

#include "sink.h"

#include <stdbool.h>

/* At start-up, while the drop box can still be reached. */
void mailbox_prepare(void);
void mailbox_before_fork(void);
void mailbox_after_fork(void);

/* At start-up: a file in the drop box of `gmon2 record`. Returns a descriptor or a negative errno.
 */
int drop_box_open(const char *name);

bool mailbox_belongs_to_record(void);
bool mailbox_will_be_emptied(void);

/* Replaces this process's earlier letter. Returns whether someone is sure to take it. */
bool mailbox_post(const struct sink *profile);
void mailbox_withdraw(void);

bool mailbox_has_letters(void);

typedef void letter_reader(void *closure, uint32_t process, uint64_t process_began,
                           const struct sink *profile);

/* Takes out the letters of other processes. Their content is whatever those have put there. */
void mailbox_empty(letter_reader *read, void *closure);

#endif
