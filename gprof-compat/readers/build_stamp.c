#include "readers/build_stamp.h"

#include <string.h>

#include "../../lib/os/layout_id.h"
#include "model/gmon_format.h"

void read_build_stamp(struct profile *profile, const uint8_t *data, size_t size)
{
    struct {
        char cookie[GMON_COOKIE_SIZE];
        uint32_t version;
        uint64_t mark;
    } header;
    if (size < sizeof header)
        return;
    memcpy(&header, data, sizeof header);
    uint32_t stamp = header.version == GMON_VERSION ? header.mark : GUINT64_SWAP_LE_BE(header.mark);
    if (memcmp(header.cookie, GMON_COOKIE, sizeof header.cookie) != 0 ||
        (uint16_t)stamp != BUILD_STAMP_TAG)
        return;
    profile->has_several_builds |= profile->build_stamp && profile->build_stamp != stamp;
    profile->build_stamp = stamp;
}
