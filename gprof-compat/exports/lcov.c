/* A tracefile, as geninfo(1) describes it. */
#include "exports/exports.h"

#include <inttypes.h>

#include "coverage/coverage.h"
#include "support/messages.h"

/* The format has no way to quote. */
static char *on_one_line(const char *text)
{
    return g_strdelimit(g_strdup(text), "\r\n", '?');
}

static void put_file(GString *out, const struct covered *items, const struct covered *end)
{
    g_autofree char *path = g_canonicalize_filename(items->file, NULL);
    g_autofree char *shown_path = on_one_line(path);
    g_string_append_printf(out, "TN:\nSF:%s\n", shown_path);

    g_autoptr(GString) counts = g_string_new(NULL);
    unsigned found = 0, hit = 0;
    for (; items < end && items->function; items++, found++) {
        g_autofree char *name = on_one_line(items->function);
        g_string_append_printf(out, "FN:%u,%s\n", items->line, name);
        g_string_append_printf(counts, "FNDA:%" PRIu64 ",%s\n", items->runs, name);
        hit += items->runs != 0;
    }
    g_string_append_printf(out, "%sFNF:%u\nFNH:%u\n", counts->str, found, hit);

    for (found = hit = 0; items < end; items++, found++) {
        g_string_append_printf(out, "DA:%u,%" PRIu64 "\n", items->line, items->runs);
        hit += items->runs != 0;
    }
    g_string_append_printf(out, "LF:%u\nLH:%u\nend_of_record\n", found, hit);
}

GString *export_lcov(struct symbolizer *symbolizer,
                     G_GNUC_UNUSED const struct export_options *options)
{
    const struct profile *profile = symbolizer->profile;
    if (profile->kind != PROFILE_GMON)
        fatal("a full profile has no basic blocks; give the run's gmon file, with --exe PROG");
    if (!profile->blocks.total)
        fatal("the profile has no basic blocks; compile with the flags of "
              "'pkg-config --cflags gmon2-coverage-gcc' or gmon2-coverage-clang, and run again");
    struct binary *binary =
        modules_binary(symbolizer->modules, modules_program(symbolizer->modules));
    g_autoptr(GArray) items = measure_coverage(profile, binary);
    if (!items->len)
        fatal("%s has no source lines for its basic blocks; compile it with -g", binary->path);

    GString *out = g_string_new(NULL);
    const struct covered *first = (const struct covered *)items->data, *end = first + items->len;
    for (const struct covered *next = first; first < end; first = next) {
        while (next < end && next->file == first->file)
            next++;
        put_file(out, first, next);
    }
    return out;
}
