/* What the readers of gmon.out's layouts share. */
#ifndef READERS_GMON_PARSER_H
#define READERS_GMON_PARSER_H

#include "model/gmon_format.h"
#include "readers/cursor.h"
#include "readers/readers.h"

struct gmon_parser {
    struct cursor in;
    struct profile *profile; /* NULL on a dry run */
    bool is_lenient;         /* takes histograms that are odd, but that gprof reads */
    uint64_t entries;        /* bins with samples, arcs and blocks so far */
};

struct histogram {
    uint64_t low, high;
    uint32_t bins, rate;
    const char *event;
};

/* gmon_records.c. Each takes its part of the file and, unless on a dry run, adds it. */
bool gmon_take_bins(struct gmon_parser *parser, const struct histogram *histogram, GError **error);
bool gmon_take_arc(struct gmon_parser *parser, unsigned count_size, GError **error);
bool gmon_take_blocks(struct gmon_parser *parser, GError **error);

/* Turns a parser for which a dry run has succeeded into one that adds to the profile. */
bool gmon_begin_adding(struct gmon_parser *parser, const struct gmon_parser *dry_run,
                       struct profile *profile, GError **error);

#endif
