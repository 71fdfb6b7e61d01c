#include "summary.h"

#include "limit_report.h"
#include "os/kernel.h"
#include "os/paths.h"
#include "os/text.h"
#include "patch/gaps.h"
#include "patch/hook_switch.h"
#include "patch/patcher.h"
#include "patch/permission.h"
#include "patch/plans.h"
#include "settings/settings.h"

#include <limits.h>

static struct summary at_reset;

static uint64_t sum_over_threads(enum cpu_use use)
{
    uint64_t sum = 0;
    for (const struct recorder *recorder = all_recorders; recorder; recorder = recorder->next)
        sum += READ_SHARED(recorder->nanoseconds[use]);
    return sum;
}

void summary_reset(void)
{
    limits_forget();
    record_totals.lost_calls = 0;
    record_totals.lost_blocks = 0;
    summary_measure_since_start(&at_reset);
}

void summary_measure_since_start(struct summary *summary)
{
    summary->lost_calls = record_totals.lost_calls;
    summary->lost_blocks = record_totals.lost_blocks;
    summary->threads = record_totals.threads;
    summary->threads_on_perf = record_totals.threads_on_perf;
    summary->threads_on_timer = record_totals.threads_on_timer;
    summary->total_nanoseconds = kernel_clock(CLOCK_PROCESS_CPUTIME_ID);
    for (int use = 0; use < CPU_USE_COUNT; use++)
        summary->nanoseconds[use] = sum_over_threads(use);
}

void summary_subtract(struct summary *summary, const struct summary *earlier)
{
    uint64_t now = summary->total_nanoseconds, then = earlier->total_nanoseconds;
    summary->total_nanoseconds = now > then ? now - then : 0;
    for (int use = 0; use < CPU_USE_COUNT; use++)
        summary->nanoseconds[use] -= earlier->nanoseconds[use];
    /* A reset puts this back to 0. */
    int64_t lost = summary->lost_calls - earlier->lost_calls;
    summary->lost_calls = lost > 0 ? lost : 0;
}

void summary_measure(struct summary *summary)
{
    summary_measure_since_start(summary);
    summary_subtract(summary, &at_reset);
}

void summary_set_threads(struct summary *summary, unsigned threads)
{
    summary->threads = threads;
    /* At least one, as these also tell which sampler ran. */
    unsigned most = threads ? threads : 1;
    summary->threads_on_perf = summary->threads_on_perf < most ? summary->threads_on_perf : most;
    summary->threads_on_timer = summary->threads_on_timer < most ? summary->threads_on_timer : most;
}

void summary_count_as_off(enum cpu_use use, uint64_t nanoseconds)
{
    at_reset.nanoseconds[use] += nanoseconds;
    at_reset.nanoseconds[CPU_OFF] -= nanoseconds;
}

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

/* Once for people, and once so that the command shows the image's calls as unknown. */
static void describe_unplanned(const struct description *to, const struct unplanned_image *image)
{
    static char buffer[PATH_MAX + 32];
    struct text text = TEXT_IN(buffer);
    text_add(&text, "calls not counted in ");
    text_add(&text, base_name(image->path));
    to->read(to->closure, buffer, image->reason);
    text = TEXT_IN(buffer);
    text_add(&text, "all in ");
    text_add(&text, *image->build_id ? image->build_id : path_made_absolute(image->path));
    to->read(to->closure, "#uncounted", buffer);
}

void summary_describe_gaps(summary_reader *read, void *closure)
{
    enum { OFFSETS_PER_LINE = 64, OFFSET_TEXT_SIZE = sizeof "ffffffff," };
    static char buffer[OFFSETS_PER_LINE * OFFSET_TEXT_SIZE + BUILD_ID_TEXT_SIZE];
    for (const struct image_gaps *gaps = gaps_of_images(); gaps; gaps = gaps->next) {
        uint32_t next = 0;
        do {
            struct text line = TEXT_IN(buffer);
            text_add(&line, gaps->is_all ? "all" : "");
            for (unsigned i = 0; i < OFFSETS_PER_LINE && next < gaps->count; i++) {
                text_add(&line, i ? "," : "");
                text_add_digits(&line, gaps->file_offsets[next++], 16, 1);
            }
            text_add(&line, " in ");
            text_add(&line, gaps->build_id);
            read(closure, "#uncounted", buffer);
        } while (next < gaps->count);
    }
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
