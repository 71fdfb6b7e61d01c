#include "left_out.h"

#include "os/compiler.h"
#include "os/kernel.h"

#include <string.h>

static struct left_out_functions *newest;

const struct left_out_functions *left_out_of_images(void)
{
    return READ_SHARED(newest);
}

void left_out_note(const struct image *image, const struct plan *plan)
{
    if (!plan->left_out_count && !plan->leaves_all_out)
        return;
    struct left_out_functions head = {newest, .is_all = plan->leaves_all_out,
                                      .count = plan->left_out_count};
    struct text hex = TEXT_IN(head.build_id);
    image_add_build_id(&hex, image);
    for (const struct left_out_functions *known = newest; known; known = known->next)
        if (strcmp(known->build_id, head.build_id) == 0)
            return;
    struct left_out_functions *functions =
        kernel_map(sizeof head + head.count * sizeof *head.file_offsets);
    if (!functions)
        return;
    *functions = head;
    for (uint32_t i = 0; i < head.count; i++)
        functions->file_offsets[i] = plan_left_out(plan)[i].file_offset;
    WRITE_SHARED(newest, functions);
}
