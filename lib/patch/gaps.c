#include "gaps.h"

#include "os/compiler.h"
#include "os/kernel.h"

#include <string.h>

static struct image_gaps *newest;

const struct image_gaps *gaps_of_images(void)
{
    return READ_SHARED(newest);
}

void gaps_note(const struct image *image, const struct plan *plan)
{
    if (!plan->left_out_count && !plan->leaves_all_out)
        return;
    struct image_gaps head = {newest, .is_all = plan->leaves_all_out,
                              .count = plan->left_out_count};
    struct text hex = TEXT_IN(head.build_id);
    image_add_build_id(&hex, image);
    for (const struct image_gaps *known = newest; known; known = known->next)
        if (strcmp(known->build_id, head.build_id) == 0)
            return;
    struct image_gaps *gaps = kernel_map(sizeof head + head.count * sizeof *head.file_offsets);
    if (!gaps)
        return;
    *gaps = head;
    for (uint32_t i = 0; i < head.count; i++)
        gaps->file_offsets[i] = plan_left_out(plan)[i].file_offset;
    WRITE_SHARED(newest, gaps);
}
