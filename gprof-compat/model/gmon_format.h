/* The constants and rules of gmon.out are the runtime's. */
#ifndef MODEL_GMON_FORMAT_H
#define MODEL_GMON_FORMAT_H

#include "../../lib/write/gmon_rules.h"

#endif
