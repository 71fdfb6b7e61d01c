/* GMON2_DUMP_EVERY, driven by the samples: it needs no timer or thread of its own. */
#ifndef GMON2_PERIODIC_DUMP_H
#define GMON2_PERIODIC_DUMP_H

void periodic_dump_if_due(void);
void periodic_dump_after_fork(void);

#endif
