/* The gzip framing that pprof asks for, with stored blocks: the runtime has no zlib. */
#ifndef GMON2_GZIP_H
#define GMON2_GZIP_H

#include "sink.h"

/* One at a time. Returns the sink for the plain bytes. */
struct sink *gzip_begin(struct sink *out);
void gzip_end(void);

#endif
