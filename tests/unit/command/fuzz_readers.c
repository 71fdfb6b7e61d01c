/* A libFuzzer target for all readers. What they accept must survive being written and read again.
 * damage.c runs it briefly; for a long run, link it with clang -fsanitize=fuzzer,address. */
#include "fuzz_readers.h"

#include "fuzz_names.h"
#include "model/labels.h"
#include "readers/readers.h"
#include "writers/writers.h"

#define ZLIB_CONST
#include <zlib.h>

GString *gunzip(GString *packed)
{
    enum { GZIP_FRAMING = 16, MOST = 1 << 24 };
    static char plain[MOST];
    z_stream stream = {.next_in = (const Bytef *)packed->str,
                       .avail_in = packed->len,
                       .next_out = (Bytef *)plain,
                       .avail_out = sizeof plain};
    g_assert_true(inflateInit2(&stream, MAX_WBITS + GZIP_FRAMING) == Z_OK);
    g_assert_true(inflate(&stream, Z_FINISH) == Z_STREAM_END);
    inflateEnd(&stream);
    return g_string_append_len(g_string_truncate(packed, 0), plain, stream.total_out);
}

static void check_round_trip(const struct profile *profile)
{
    /* Vast counts make vast gmon files. */
    const uint64_t most = UINT64_C(1) << 36;
    bool is_gmon = profile->kind == PROFILE_GMON;
    if (is_gmon && (profile->samples.total > most / 1024 || profile->blocks.total > most ||
                    profile->calls.total > most))
        return;
    g_autoptr(GString) file = is_gmon ? write_gmon(profile) : gunzip(write_pprof(profile));
    struct profile *again = profile_new();
    g_autoptr(GError) error = NULL;
    read_profile(again, (const uint8_t *)file->str, file->len, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->calls.total, ==, profile->calls.total);
    g_assert_cmpuint(again->blocks.total, ==, profile->blocks.total);
    if (!is_gmon)
        g_assert_cmpuint(again->samples.total, ==, profile->samples.total);
    profile_free(again);
}

bool read_and_check(const uint8_t *data, size_t size)
{
    struct profile *profile = profile_new();
    g_autoptr(GError) error = NULL;
    bool accepted =
        check_profile_start(data, size, &error) && read_profile(profile, data, size, &error);
    g_assert_true(accepted == !error);
    if (accepted) {
        check_round_trip(profile);
        check_stored_frames(profile);
        profile_select(profile, NULL, "inner", NULL);
    }
    profile_free(profile);
    return accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!read_and_check(data, size))
        name_from_perf_map(data, size);
    return 0;
}
