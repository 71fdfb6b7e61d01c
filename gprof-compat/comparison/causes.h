/* Shares out the difference between two profiles among the functions that caused it.
 *
 * A function answers for its own time and for that of the system's code which it calls. What is
 * due to its being called more often, or less, goes to the callers that did so. They pass it on as
 * far as their own calls changed in step. The shares add up to the whole difference. */
#ifndef COMPARISON_CAUSES_H
#define COMPARISON_CAUSES_H

#include "comparison/comparison.h"

/* Fills in each change's `explains`. */
void find_causes(struct comparison *comparison);

#endif
