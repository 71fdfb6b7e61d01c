#include "symbols/matching.h"

#include <elf.h>
#include <inttypes.h>

#include "../../lib/os/layout_id.h"
#include "support/messages.h"
#include "symbols/functions.h"

/* Whether an x86 call instruction ends just before the address. */
static bool follows_x86_call(const struct binary *binary, uint64_t address)
{
    enum { DIRECT = 0xe8, INDIRECT = 0xff, OPERATION_BITS = 0x38, CALL = 0x10 };
    uint8_t code[6] = {0};
    /* The first function of a section may have nothing before its call. */
    if (!binary_read_code(binary, address - sizeof code, code, sizeof code))
        binary_read_code(binary, address - sizeof code + 1, code + 1, sizeof code - 1);
    bool through_memory = code[0] == INDIRECT && (code[1] & OPERATION_BITS) == CALL;
    bool through_register = code[4] == INDIRECT && (code[5] & OPERATION_BITS) == CALL;
    return code[1] == DIRECT || through_memory || through_register;
}

/* An arc leads to the return address of a call of the hook, or to a function's first bytes. */
static bool can_be_callee(struct binary *binary, uint64_t address)
{
    const struct function *function = binary_function_at(binary, address);
    if (!function)
        return false;
    bool is_x86 = binary->machine == EM_X86_64 || binary->machine == EM_386;
    return !is_x86 || address - function->start <= 1 || follows_x86_call(binary, address);
}

static bool fail_mismatch(const struct binary *binary, const char *what, uint64_t address,
                          GError **error)
{
    return fail(error,
                "%s was rebuilt since the run, or the profile is another program's (it has %s at "
                "0x%" PRIx64 "); give the binary that was run, or profile again",
                binary->path, what, address);
}

/* A board may have run code in its ROM, or have sampled the bus while it slept. */
static bool samples_match(const struct profile *profile, struct binary *binary, GError **error)
{
    enum { PROFIL_SPARE = 16 };
    struct code_extent code = binary_code_extent(binary);
    uint64_t outside = 0, stray = 0;
    TALLY_EACH(sample, &profile->samples) {
        uint64_t first = sample->frames[0]->key.address;
        if (first >= code.end + PROFIL_SPARE ||
            sample->frames[sample->depth - 1]->key.address < code.start) {
            outside += tally_amount(&profile->samples, sample);
            stray = first;
        }
    }
    if (outside && outside == profile->samples.total && stray >= code.end && !profile->calls.total)
        return fail_mismatch(binary, "samples", stray, error);
    if (outside)
        note("warning: %.2f%% of the samples are outside the code of %s, as at 0x%" PRIx64
             "; if it was rebuilt, names are wrong",
             MAX(100.0 * (double)outside / (double)profile->samples.total, 0.01), binary->path,
             stray);
    return true;
}

/* How glibc and libgmon2 count is known. Another runtime may name a function by any address. */
static bool calls_match(const struct profile *profile, struct binary *binary, GError **error)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    guint strays = 0;
    uint64_t stray = 0;
    TALLY_EACH(call, &profile->calls) {
        uint64_t callee = call->frames[CALLEE]->key.address + 1;
        if (g_hash_table_add(checked, (void *)call->frames[CALLEE]) &&
            !(profile->is_foreign ? !!code_section_at(binary->file, callee)
                                  : can_be_callee(binary, callee))) {
            strays++;
            stray = callee;
        }
    }
    if (strays && (!profile->is_foreign || strays == g_hash_table_size(checked)))
        return fail_mismatch(binary, "a counted function", stray, error);
    if (strays)
        note("warning: some calls lead outside the code of %s, as to 0x%" PRIx64
             "; if it was rebuilt, names are wrong",
             binary->path, stray);
    return true;
}

bool gmon_matches_binary(const struct profile *profile, struct binary *binary, GError **error)
{
    if (!gmon_layouts_equal(profile->layout, binary->layout))
        return fail(error,
                    "the profile is from a %u-bit %s-endian program, which %s is not; give the "
                    "binary that was run",
                    profile->layout.pointer_size * 8, profile->layout.big_endian ? "big" : "little",
                    binary->path);
    return calls_match(profile, binary, error) && samples_match(profile, binary, error);
}

bool has_build_id(const struct mapping *mapping)
{
    return *mapping->key.build_id && !g_str_has_prefix(mapping->key.build_id, LAYOUT_ID_PREFIX);
}

bool binary_is_build_of(const struct binary *binary, const struct mapping *mapping)
{
    /* Some profilers give no ID at all. */
    return !*mapping->key.build_id || mapping->key.build_id == binary->build_id ||
           (!*binary->build_id && mapping->key.build_id == binary_layout_id(binary));
}

void note_if_rebuilt(const struct profile *profile, const struct binary *binary)
{
    const char *build = *binary->build_id ? binary->build_id : binary_layout_id(binary);
    if (profile->has_several_builds)
        note("warning: these files are of different builds, so names may be wrong; give only those "
             "of %s",
             binary->path);
    else if (profile->build_stamp && profile->build_stamp != build_stamp(build))
        note("warning: %s was rebuilt since the run began, or is another program, so names may be "
             "wrong; give the binary that was run, or profile again",
             binary->path);
    else if (binary->changed_s > profile->written_s)
        note("warning: %s is newer than the profile; if it was rebuilt, names are wrong, so "
             "profile again",
             binary->path);
}
