/* Keeps the runtime's short-lived descriptors out of the child of another thread's fork. Each side
 * waits for the other, but only briefly: either may hold a lock that the other's thread needs. */
#ifndef GMON2_FORK_GATE_H
#define GMON2_FORK_GATE_H

void fork_gate_begin_descriptors(void);
void fork_gate_end_descriptors(void);

void fork_gate_begin_fork(void);
void fork_gate_end_fork(void);
void fork_gate_clear(void);

#endif
