/* Calls that arrive by an ordinary C call: from -finstrument-functions, or gmon2_count_call. */
#ifndef GMON2_FUNCTIONS_H
#define GMON2_FUNCTIONS_H

/* Once at start-up. */
void functions_prepare(void);

#endif
