/* Applies the plans of `gmon2 record --calls` to the images that it wants counted. */
#ifndef GMON2_PATCH_PLANS_H
#define GMON2_PATCH_PLANS_H

#include "os/image_identity.h"

/* At start-up, before anything else changes code. It goes on with each library that is loaded. */
void plans_prepare(void);

/* An image that was to be counted, and is not. */
struct unplanned_image {
    struct unplanned_image *next;
    const char *reason;
    char build_id[BUILD_ID_TEXT_SIZE];
    char path[];
};

/* The list only grows, and may be read at any time. */
const struct unplanned_image *unplanned_images(void);

#endif
