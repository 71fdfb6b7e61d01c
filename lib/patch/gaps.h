/* The functions that plans leave out. The planner marks them in its own profile; a window goes to
 * another command, which can only hear of them from here. */
#ifndef GMON2_PATCH_GAPS_H
#define GMON2_PATCH_GAPS_H

#include "os/image_identity.h"
#include "plan_layout.h"

struct image_gaps {
    struct image_gaps *next;
    char build_id[BUILD_ID_TEXT_SIZE];
    bool is_all;
    uint32_t count, file_offsets[];
};

/* At start-up, or under the loader's lock. */
void gaps_note(const struct image *image, const struct plan *plan);

/* The list only grows, and may be read at any time. */
const struct image_gaps *gaps_of_images(void);

#endif
