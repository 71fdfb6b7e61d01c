#ifndef GMON2_READINESS_H
#define GMON2_READINESS_H

/* What must be done once before anything is recorded, for the process or for a window. With the
 * profile lock held. */
void get_ready_to_record(void);

#endif
