#include "summary_text.h"

#include "limit_report.h"
#include "os/text.h"
#include "patch/hook_switch.h"
#include "patch/left_out.h"
#include "patch/patcher.h"
#include "patch/permission.h"
#include "patch/plans.h"
#include "settings/settings.h"

#include <limits.h>

#define UNCOUNTED "#uncounted"

struct description {
    summary_reader *read;
    void *closure;
};

static void describe_number(const struct description *to, const char *name, uint64_t number,
                            const char *unit)
{
    char buffer[32];
    struct text value = TEXT_IN(buffer);
    text_add_number(&value, number);
    text_add(&value, unit);
    to->read(to->closure, name, buffer);
}

static void describe_time(const struct description *to, const char *name, uint64_t nanoseconds)
{
    uint64_t milliseconds = (nanoseconds + 500000) / 1000000;
    char buffer[8];
    struct text fraction = TEXT_IN(buffer);
    text_add(&fraction, ".");
    text_add_digits(&fraction, milliseconds % 1000, 10, 3);
    text_add(&fraction, " s");
    describe_number(to, name, milliseconds / 1000, buffer);
}

/* As a count, so that it adds up when profiles are merged. */
static void describe_limit(const struct description *to, enum limit limit)
{
    char buffer[64];
    struct text name = TEXT_IN(buffer);
    text_add(&name, "processes past the limit on ");
    text_add(&name, limit_name(limit));
    describe_number(to, buffer, 1, "");
}

static void describe_unplanned(const struct description *to, const struct unplanned_image *image)
{
    static char buffer[PATH_MAX + 32];
    struct text text = TEXT_IN(buffer);
    text_add(&text, "calls not counted in ");
    text_add(&text, base_name(image->path));
    to->read(to->closure, buffer, image->reason);
}

static const char *sampler_name(const struct summary *summary)
{
    if (summary->threads_on_perf)
        return summary->threads_on_timer ? "perf and timer" : "perf";
    return summary->threads_on_timer ? "timer" : "off";
}

void summary_describe(const struct summary *summary, summary_reader *read, void *closure)
{
    static const char *const use_names[] = {
        [CPU_OWN_CODE] = "cpu own code", [CPU_LIBRARIES] = "cpu libraries",
        [CPU_KERNEL] = "cpu kernel",     [CPU_PROFILER] = "cpu profiler",
        [CPU_OFF] = "cpu switched off",
    };
    const struct description to = {read, closure};
    describe_number(&to, "threads", summary->threads, "");
    describe_number(&to, "calls", summary->calls, "");
    describe_number(&to, "calls not recorded", summary->lost_calls, "");
    describe_number(&to, "sites patched", patcher_site_count(), "");
    if (!patcher_site_count() || patch_refusal())
        read(closure, "not patched because", patcher_why_none());
    for (const struct unplanned_image *image = unplanned_images(); image; image = image->next)
        describe_unplanned(&to, image);
    if (settings.start == START_STANDBY)
        describe_number(&to, "no-ops on standby", hooks_switched_off(), "");
    read(closure, "sampler", sampler_name(summary));
    describe_number(&to, "threads sampled by perf", summary->threads_on_perf, "");
    describe_number(&to, "threads sampled by timer", summary->threads_on_timer, "");
    describe_number(&to, "rate", settings.rate, " Hz");

    describe_time(&to, "cpu total", summary->total_nanoseconds);
    uint64_t rest = summary->total_nanoseconds;
    for (int use = 0; use < CPU_USE_COUNT; use++) {
        describe_time(&to, use_names[use], summary->nanoseconds[use]);
        rest -= rest < summary->nanoseconds[use] ? rest : summary->nanoseconds[use];
    }
    describe_time(&to, "cpu not sampled", rest);

    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        if (summary->limits & 1U << limit)
            describe_limit(&to, limit);
}

static void describe_left_out(const struct description *to,
                              const struct left_out_functions *functions)
{
    enum { OFFSETS_PER_LINE = 64, OFFSET_TEXT_SIZE = sizeof "ffffffff," };
    static char buffer[OFFSETS_PER_LINE * OFFSET_TEXT_SIZE + BUILD_ID_TEXT_SIZE];
    for (uint32_t next = 0; next < functions->count;) {
        struct text line = TEXT_IN(buffer);
        for (unsigned i = 0; i < OFFSETS_PER_LINE && next < functions->count; i++) {
            text_add(&line, i ? "," : "");
            text_add_digits(&line, functions->file_offsets[next++], 16, 1);
        }
        text_add(&line, " in ");
        text_add(&line, functions->build_id);
        to->read(to->closure, UNCOUNTED, buffer);
    }
}

static void describe_all_left_out(const struct description *to, const char *build_id)
{
    static char buffer[sizeof "all in " + BUILD_ID_TEXT_SIZE];
    struct text line = TEXT_IN(buffer);
    text_add(&line, "all in ");
    text_add(&line, build_id);
    to->read(to->closure, UNCOUNTED, buffer);
}

void summary_describe_uncounted(summary_reader *read, void *closure)
{
    const struct description to = {read, closure};
    for (const struct unplanned_image *image = unplanned_images(); image; image = image->next)
        describe_all_left_out(&to, image->build_id);
    for (const struct left_out_functions *each = left_out_of_images(); each; each = each->next) {
        if (each->is_all)
            describe_all_left_out(&to, each->build_id);
        else
            describe_left_out(&to, each);
    }
}
