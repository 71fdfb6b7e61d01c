/* The functions that plans leave out. The planner marks them in its own profile; a window goes to
 * another command, which can only hear of them from here. */
#ifndef GMON2_PATCH_LEFT_OUT_H
#define GMON2_PATCH_LEFT_OUT_H

#include "os/image_identity.h"
#include "plan_layout.h"

struct left_out_functions {
    struct left_out_functions *next;
    char build_id[BUILD_ID_TEXT_SIZE];
    bool is_all;
    uint32_t count, file_offsets[];
};

/* At start-up, or under the loader's lock. */
void left_out_note(const struct image *image, const struct plan *plan);

/* The list only grows, and may be read at any time. */
const struct left_out_functions *left_out_of_images(void);

#endif
