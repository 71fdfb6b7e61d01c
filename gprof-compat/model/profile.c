#include "model/profile.h"

#include "model/gmon_format.h"
#include "model/summary.h"
#include "model/timings.h"
#include "support/intern.h"

struct profile *profile_new(void)
{
    struct profile *profile = g_new0(struct profile, 1);
    catalog_init(&profile->mappings);
    catalog_init(&profile->locations);
    catalog_init(&profile->stored_frames);
    catalog_init(&profile->labels);
    catalog_init(&profile->processes);
    profile->file_ranks = g_array_new(FALSE, FALSE, sizeof(struct rank_range));
    tally_init(&profile->samples);
    tally_init(&profile->waits);
    tally_init(&profile->calls);
    tally_init(&profile->blocks);
    profile->summary = summary_new();
    catalog_init(&profile->timings);
    catalog_init(&profile->idle_threads);
    profile->gprof_can_sum = true;
    return profile;
}

void profile_make_gmon(struct profile *profile, struct gmon_layout layout)
{
    profile->kind = PROFILE_GMON;
    profile->layout = layout;
    profile_mapping(profile, "", "", 0)->limit = UINT64_MAX;
    profile_labels(profile, (struct labels){0});
}

struct profile *profile_new_gmon(struct gmon_layout layout, const struct profile *sampled_like)
{
    struct profile *profile = profile_new();
    profile_make_gmon(profile, layout);
    profile_add_sampling(profile, sampled_like->event, sampled_like->period, sampled_like->rate);
#define UNIT(setting, ...) {__VA_ARGS__},
    static const struct gmon_unit UNITS[] = {GMON_EVENT_UNITS(UNIT)};
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (g_strcmp0(sampled_like->event, UNITS[i].event) == 0) {
            profile->event = intern(UNITS[i].name);
            profile->events_per_count = UNITS[i].events_per_count;
        }
    }
    return profile;
}

void profile_free(struct profile *profile)
{
    catalog_clear(&profile->mappings);
    catalog_clear(&profile->locations);
    catalog_clear(&profile->stored_frames);
    catalog_clear(&profile->labels);
    catalog_clear(&profile->processes);
    g_array_unref(profile->file_ranks);
    tally_clear(&profile->samples);
    tally_clear(&profile->waits);
    tally_clear(&profile->calls);
    tally_clear(&profile->blocks);
    summary_free(profile->summary);
    timings_clear(&profile->timings);
    catalog_clear(&profile->idle_threads);
    g_free(profile);
}

struct mapping *profile_mapping(struct profile *profile, const char *path, const char *build_id,
                                uint64_t file_offset)
{
    g_autofree char *name = g_path_get_basename(path);
    struct mapping wanted = {0};
    wanted.key.file_offset = file_offset;
    wanted.key.identity = intern(*build_id ? name : path);
    wanted.key.build_id = intern(build_id);
    struct mapping *mapping =
        catalog_intern(&profile->mappings, &wanted, sizeof wanted.key, sizeof wanted);
    if (!mapping->path)
        mapping->path = intern(path);
    return mapping;
}

struct location *profile_location(struct profile *profile, const struct mapping *mapping,
                                  uint64_t address, const char *marker)
{
    struct location wanted = {.key = {address, mapping, marker, NULL}};
    return catalog_intern(&profile->locations, &wanted, sizeof wanted.key, sizeof wanted);
}

struct location *profile_described_location(struct profile *profile, const struct mapping *mapping,
                                            uint64_t address, const struct stored_frames *frames)
{
    const char *marker = mapping ? NULL : stored_holder(frames)->symbol;
    struct location wanted = {.key = {address, mapping, marker, frames}};
    struct location *location =
        catalog_intern(&profile->locations, &wanted, sizeof wanted.key, sizeof wanted);
    location->stored = frames;
    return location;
}

const struct stored_frames *profile_stored_frames(struct profile *profile,
                                                  const struct stored_frame *frames, size_t count)
{
    size_t size = sizeof(struct stored_frames) + count * sizeof *frames;
    struct stored_frames *wanted = g_alloca(size);
    wanted->count = count;
    memcpy(wanted->frames, frames, count * sizeof *frames);
    return catalog_intern(&profile->stored_frames, wanted, size, size);
}

const struct labels *profile_labels(struct profile *profile, struct labels labels)
{
    if (profile->sums_processes) {
        int64_t rank = profile->keeps_ranks ? process_rank(labels.process) : NO_RANK;
        labels.process = rank == NO_RANK ? NULL : process_in(&profile->processes, 0, rank, NULL);
        labels.thread_id = 0;
    }
    size_t unpadded = offsetof(struct labels, region_path) + sizeof labels.region_path;
    return catalog_intern(&profile->labels, &labels, unpadded, sizeof labels);
}

void profile_note_rank(struct profile *profile, int64_t rank)
{
    GArray *ranges = profile->file_ranks;
    if (rank == NO_RANK || !ranges->len)
        return;
    struct rank_range *range = &g_array_index(ranges, struct rank_range, ranges->len - 1);
    range->lowest = range->lowest == NO_RANK ? rank : MIN(range->lowest, rank);
    range->highest = MAX(range->highest, rank);
}

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) held = a;                                                                    \
        (a) = b;                                                                                   \
        (b) = held;                                                                                \
    } while (0)

static void swap_contents(struct profile *a, struct profile *b)
{
    SWAP(a->labels, b->labels);
    SWAP(a->processes, b->processes);
    SWAP(a->samples, b->samples);
    SWAP(a->waits, b->waits);
    SWAP(a->calls, b->calls);
    SWAP(a->blocks, b->blocks);
    SWAP(a->summary, b->summary);
    SWAP(a->timings, b->timings);
    SWAP(a->idle_threads, b->idle_threads);
    SWAP(a->file_ranks, b->file_ranks);
    SWAP(a->sums_processes, b->sums_processes);
    SWAP(a->keeps_ranks, b->keeps_ranks);
}

struct profile *profile_take_contents(struct profile *profile)
{
    struct profile *contents = profile_new();
    swap_contents(profile, contents);
    return contents;
}

void profile_return_contents(struct profile *profile, struct profile *contents)
{
    swap_contents(profile, contents);
    profile_free(contents);
}

const struct mapping *profile_program(const struct profile *profile)
{
    const struct mapping *busiest = NULL;
    CATALOG_EACH(const struct mapping, mapping, &profile->mappings) {
        if (!busiest || mapping->weight_as_program > busiest->weight_as_program)
            busiest = mapping;
    }
    return busiest;
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

bool profile_add_sampling(struct profile *profile, const char *event, uint64_t period,
                          uint32_t rate)
{
    if (!period || !rate)
        return true;
    if (!profile->period) {
        profile->event = event;
        profile->period = period;
        profile->rate = rate;
    }
    if (profile->event != event)
        return false;
    if (profile->rate != rate)
        profile->gprof_can_sum = false;
    uint64_t multiple = rate / greatest_common_divisor(rate, profile->rate) * profile->rate;
    profile->rate = MAX(rate, multiple <= MAX_GMON_RATE ? multiple : profile->rate);
    profile->period = event ? MIN(period, profile->period) : NS_PER_SECOND / profile->rate;
    return true;
}

static const struct location *gmon_location(struct profile *profile, uint64_t address)
{
    return profile_location(profile, profile->mappings.values->pdata[0], address, NULL);
}

static bool add_at(struct profile *profile, struct tally *tally, uint64_t address, uint64_t amount)
{
    const struct location *frame = gmon_location(profile, address);
    return tally_add(tally, profile->labels.values->pdata[0], &frame, 1, amount);
}

bool profile_add_sample_at(struct profile *profile, uint64_t address, uint64_t amount)
{
    return add_at(profile, &profile->samples, address, amount);
}

bool profile_add_wide_bin(struct profile *profile, uint64_t first, uint64_t last, uint64_t amount)
{
    const struct location *ends[] = {gmon_location(profile, first), gmon_location(profile, last)};
    profile->has_wide_bins = true;
    return tally_add(&profile->samples, profile->labels.values->pdata[0], ends, 2, amount);
}

bool profile_add_block_at(struct profile *profile, uint64_t address, uint64_t count)
{
    return add_at(profile, &profile->blocks, address, count);
}

bool profile_add_call_at(struct profile *profile, uint64_t caller, uint64_t callee, uint64_t count)
{
    const struct location *frames[2];
    frames[CALLEE] = gmon_location(profile, callee);
    frames[CALLER] = gmon_location(profile, caller);
    return tally_add(&profile->calls, profile->labels.values->pdata[0], frames, 2, count);
}
