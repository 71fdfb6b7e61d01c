/* Chooses the instructions that make way for a jump at a function's start. */
#ifndef PLAN_MOVES_H
#define PLAN_MOVES_H

#include "plan/survey.h"

/* Each fills in the tap and takes the padding that it needs, or says why it cannot. The second
 * makes do with two bytes, and puts the jump itself in padding nearby. */
enum doubt plan_jump(struct survey *survey, const struct routine *routine, struct planned_tap *tap);
enum doubt plan_hop(struct survey *survey, const struct routine *routine, struct planned_tap *tap);

#endif
