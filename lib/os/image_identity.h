/* Tells loaded files apart, wherever they are mapped. Async-signal-safe. */
#ifndef GMON2_IMAGE_IDENTITY_H
#define GMON2_IMAGE_IDENTITY_H

#include "loader.h"
#include "text.h"

enum { BUILD_ID_MAX_SIZE = 64, BUILD_ID_TEXT_SIZE = 2 * BUILD_ID_MAX_SIZE + 1 };

/* Adds the build ID in hex. An image with none, or one that is too long, has its layout ID. */
void image_add_build_id(struct text *text, const struct image *image);

/* A hash of the path, the build ID and the size of the code. */
uint64_t image_identity(const struct image *image);

#endif
