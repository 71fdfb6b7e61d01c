#include "model/waits.h"

#include "model/idle_threads.h"
#include "model/summary.h"
#include "support/intern.h"
#include "support/messages.h"

static const struct {
    const char *name;
    const char *words[5]; /* that stand for it; the first is the one to suggest */
} REASONS[WAIT_REASON_COUNT] = {
    [WAIT_LOCK] = {"lock or condition", {"lock", "locks", "condition", "futex"}},
    [WAIT_FILE] = {"file I/O", {"file", "files", "disk", "file io"}},
    [WAIT_NETWORK] = {"network or pipe", {"network", "net", "pipe", "pipes"}},
    [WAIT_SLEEP] = {"sleep", {"sleep"}},
    [WAIT_CHILD] = {"child", {"child", "children"}},
    [WAIT_PAGE_FAULT] = {"page fault", {"fault", "faults"}},
    [WAIT_CORE] = {"waiting for a core", {"core", "cpu"}},
    [WAIT_STOPPED] = {"stopped", {"stopped"}},
    [WAIT_OTHER] = {"other", {"other"}},
    [WAIT_NONE] = {"running", {"running"}},
};

const char *wait_reason_name(enum wait_reason reason)
{
    return intern(REASONS[reason].name);
}

const char *labels_wait(const struct labels *labels)
{
    return labels->wait ? labels->wait : wait_reason_name(WAIT_NONE);
}

/* WAIT_REASON_COUNT if there is none. */
static enum wait_reason reason_called(const char *text)
{
    for (enum wait_reason reason = 0; reason < WAIT_REASON_COUNT; reason++) {
        if (g_ascii_strcasecmp(text, REASONS[reason].name) == 0)
            return reason;
        for (const char *const *word = REASONS[reason].words; *word; word++) {
            if (g_ascii_strcasecmp(text, *word) == 0)
                return reason;
        }
    }
    return WAIT_REASON_COUNT;
}

static bool fail_with_reasons(const char *text, GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    for (enum wait_reason reason = 0; reason < WAIT_REASON_COUNT; reason++)
        g_string_append_printf(choices, "%s%s", reason ? ", " : "", REASONS[reason].words[0]);
    return fail(error, "takes some of %s, not '%s'", choices->str, text);
}

bool parse_wait_reasons(const char *list, wait_reasons *reasons, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list, ",", 0);
    if (!*items)
        return fail_with_reasons(list, error);
    for (char **item = items; *item; item++) {
        g_autofree char *spaced = g_strdelimit(g_strdup(g_strstrip(*item)), "-_", ' ');
        enum wait_reason reason = reason_called(spaced);
        if (reason == WAIT_REASON_COUNT)
            return fail_with_reasons(*item, error);
        *reasons |= 1U << reason;
    }
    return true;
}

enum wait_reason labels_wait_reason(const struct labels *labels)
{
    enum wait_reason reason = labels->wait ? reason_called(labels->wait) : WAIT_NONE;
    return reason == WAIT_REASON_COUNT ? WAIT_OTHER : reason;
}

/* Leaves the source empty. */
static void move_stacks(struct tally *to, struct tally *from, wait_reasons left_out)
{
    TALLY_EACH(stack, from) {
        if (!left_out || !(left_out >> labels_wait_reason(stack->labels) & 1))
            tally_add_from(to, from, stack);
    }
    tally_clear(from);
    tally_init(from);
}

uint64_t profile_measure_wall(struct profile *profile, wait_reasons left_out)
{
    uint64_t whole = profile->samples.total + profile->waits.total;
    profile_find_idle_threads(profile);
    if (left_out >> WAIT_NONE & 1) {
        tally_clear(&profile->samples);
        tally_init(&profile->samples);
    }
    move_stacks(&profile->samples, &profile->waits, left_out);
    CATALOG_EACH(struct process, process, &profile->processes) {
        process_add_summed(process, process->summed_waiting, 0);
        process->summed_waiting = 0;
    }
    profile->measures_wall = true;
    return whole - profile->samples.total;
}

bool profile_mostly_waited(const struct profile *profile)
{
    const uint64_t noticeable = NS_PER_SECOND / 4;
    uint64_t cpu = summary_value(profile->summary, "cpu total");
    uint64_t elapsed = MAX(profile->duration_ns, 0);
    return profile->kind == PROFILE_FULL && !profile->event && cpu < elapsed / 2 &&
           elapsed - cpu >= noticeable;
}
