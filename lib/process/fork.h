/* A forked child starts a profile of its own. It takes over no lock and no half-changed table:
 * whatever another thread could have been changing is dropped. */
#ifndef GMON2_FORK_H
#define GMON2_FORK_H

void fork_prepare(void);

/* What pthread_atfork calls, for the ways to fork that pass it by. */
void fork_before(void);
void fork_in_parent(void);
void fork_in_child(void);

#endif
