/* Reads back a gmon file that the encoder wrote. */
#ifndef GMON2_GMON_DECODER_H
#define GMON2_GMON_DECODER_H

#include "gmon_encoder.h"
#include "gmon_records.h"

/* Returns false unless the bytes are a whole gmon file. */
bool gmon_read_header(const struct sink *file, struct gmon_header *header);

/* Adds the file's records with this tag to the encoder, multiplied by `sign`. */
void gmon_replay(const struct sink *file, int tag, int sign, struct gmon_encoder *encoder);

#endif
