#include "watch/timeline.h"

/* The counters also miss time that a hypervisor or an interrupt took, which is no wait's. */
#define MAX_SCALE 2.0

enum {
    LEAST_WEIGHT_PER_GAP = 16,
    LEAST_TURNS_OF_BRIEF_WAITS = 8,
    BRIEF_WAIT_NS = 100000,
    LONGEST_UNMET_NS = 20000000,
    MOST_TIME_PER_UNMET = 8
};

void timeline_begin(struct timeline *timeline, struct look first)
{
    *timeline = (struct timeline){.last = first, .anchor = first};
}

bool timeline_is_unchanged(const struct timeline *timeline, const struct run_counters *counters)
{
    const struct run_counters *last = &timeline->last.counters;
    return counters->turns && counters->turns == last->turns && counters->ran == last->ran;
}

void timeline_extend(struct timeline *timeline, int64_t time)
{
    if (timeline->last.wait) {
        timeline->held += time - timeline->last.time;
        timeline->anchor.time = time;
    }
    timeline->last.time = time;
}

static void add_share(struct timeline *timeline, int64_t *wait, int64_t weight)
{
    timeline->shares[timeline->share_count++] = (struct share){wait, weight};
    timeline->weight_since_anchor += weight;
}

static void share_out(struct timeline *timeline)
{
    int64_t weights = 0;
    for (size_t i = 0; i < timeline->share_count; i++)
        weights += timeline->shares[i].weight;
    double scale = weights ? CLAMP((double)timeline->blocked / (double)weights, 0, MAX_SCALE) : 0;
    for (size_t i = 0; i < timeline->share_count; i++)
        *timeline->shares[i].wait += (int64_t)(scale * (double)timeline->shares[i].weight);
    timeline->share_count = 0;
    timeline->blocked = timeline->in_brief_waits = 0;
}

/* A thread that has been woken looks blocked until it gets a core. Returns how long that took. */
static int64_t end_wait(struct timeline *timeline, int64_t gap, int64_t queued, int64_t turns)
{
    int64_t on_waking = MAX(queued / MAX(turns, 1), queued - gap);
    int64_t taken_for_blocked = CLAMP(on_waking - gap / 2, 0, timeline->held);
    *timeline->last.wait += timeline->held - taken_for_blocked;
    timeline->held = 0;
    timeline->blocked += taken_for_blocked;
    add_share(timeline, timeline->last.wait, MAX(gap / 2 - on_waking, gap / LEAST_WEIGHT_PER_GAP));
    return on_waking;
}

/* Looks miss most waits of some microseconds, so one that was met stands for all those nearby. */
static void credit_brief_wait(struct timeline *timeline, const struct look *look)
{
    if (!look->is_brief || !look->wait)
        return;
    *look->wait += timeline->in_brief_waits;
    timeline->blocked -= timeline->in_brief_waits;
    timeline->in_brief_waits = 0;
}

static int64_t blocked_since_anchor(const struct timeline *timeline, const struct look *look)
{
    const struct run_counters *from = &timeline->anchor.counters, *to = &look->counters;
    if (!to->turns)
        return timeline->weight_since_anchor;
    return look->time - timeline->anchor.time - (to->ran - from->ran) - (to->queued - from->queued);
}

static bool has_had_brief_waits(const struct timeline *timeline, const struct look *look)
{
    int64_t turns = look->counters.turns - timeline->anchor.counters.turns;
    return turns >= LEAST_TURNS_OF_BRIEF_WAITS &&
           blocked_since_anchor(timeline, look) / turns < BRIEF_WAIT_NS;
}

static void begin_wait(struct timeline *timeline, struct look look, int64_t gap)
{
    add_share(timeline, look.wait, gap / 2);
    int64_t blocked = blocked_since_anchor(timeline, &look);
    timeline->blocked += blocked;
    if (has_had_brief_waits(timeline, &look)) {
        timeline->in_brief_waits += blocked - timeline->weight_since_anchor;
        credit_brief_wait(timeline, look.is_brief ? &look : &timeline->anchor);
    }
    timeline->anchor = look;
    timeline->weight_since_anchor = 0;
    /* The next wait adds two. */
    if (timeline->share_count + 2 > TIMELINE_SHARES)
        share_out(timeline);
}

struct queued_time timeline_add(struct timeline *timeline, struct look look)
{
    const struct look *last = &timeline->last;
    int64_t gap = look.time - last->time, turns = look.counters.turns - last->counters.turns;
    int64_t queued = MAX(look.counters.queued - last->counters.queued, 0);
    int64_t on_waking = last->wait ? end_wait(timeline, gap, queued, turns) : 0;
    if (look.wait)
        begin_wait(timeline, look, gap);
    timeline->last = look;
    return (struct queued_time){on_waking, queued - on_waking};
}

void timeline_end(struct timeline *timeline, int64_t time)
{
    timeline_extend(timeline, time);
    if (timeline->last.wait)
        *timeline->last.wait += timeline->held;
    timeline->blocked += timeline->weight_since_anchor;
    share_out(timeline);
    timeline_begin(timeline, (struct look){time, .counters = timeline->last.counters});
}

int64_t timeline_take_unmet(struct timeline *timeline)
{
    const struct look *last = &timeline->last;
    int64_t span = last->time - timeline->anchor.time;
    int64_t unmet = blocked_since_anchor(timeline, last) - timeline->weight_since_anchor;
    /* A running thread's counters lag, so a small part proves nothing. */
    if (last->wait || timeline->anchor.is_brief || span < LONGEST_UNMET_NS ||
        unmet < span / MOST_TIME_PER_UNMET || !has_had_brief_waits(timeline, last))
        return 0;
    timeline->blocked += timeline->weight_since_anchor;
    timeline->weight_since_anchor = 0;
    timeline->anchor = *last;
    timeline->anchor.is_brief = false;
    return unmet;
}
