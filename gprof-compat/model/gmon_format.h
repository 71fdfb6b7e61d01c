/* The constants of gmon.out, version 1. */
#ifndef MODEL_GMON_FORMAT_H
#define MODEL_GMON_FORMAT_H

#define GMON_COOKIE "gmon"
#define GMON_TIME_UNIT "seconds"

enum {
    GMON_COOKIE_SIZE = 4,
    GMON_VERSION = 1,
    GMON_SPARE_SIZE = 12,
    GMON_UNIT_SIZE = 15,
    GMON_BIN_SIZE = 2,
};

enum gmon_tag { GMON_HISTOGRAM, GMON_ARC, GMON_BLOCKS };

#endif
