#include "readers/pprof_reader.h"

#include "model/labels.h"

/* Above what the runtime writes. A report has a row for each part of a path. */
enum { MAX_REGION_DEPTH = 256, MAX_REGION_PATH = 1 << 17 };

static const char *region_path_at(struct pprof_reader *reader, int64_t index)
{
    const char *path = pprof_text(reader, index);
    if (strnlen(path, MAX_REGION_PATH + 1) > MAX_REGION_PATH) {
        reader->damage = "a region path of more than 128 KiB";
        return NULL;
    }
    unsigned depth = 1;
    for (size_t at = region_path_next_separator(path, 0); path[at]; depth++)
        at = region_path_next_separator(path, at + 1);
    if (depth > MAX_REGION_DEPTH)
        reader->damage = "regions that are nested more than 256 deep";
    return pprof_kept_text(reader, index);
}

/* Other profilers' keys are among these. */
static const char *const THREAD_ID_KEYS[] = {"thread_id", "thread id", "tid", NULL};
static const char *const THREAD_NAME_KEYS[] = {"thread_name", "thread name", "thread", NULL};

static void begin_run(struct pprof_reader *reader, struct labels labels, int64_t pid, int64_t rank,
                      const char *command)
{
    struct profile *profile = reader->profile;
    /* Among many processes, a number alone tells nothing. */
    if (profile->sums_processes && !command)
        pid = 0;
    struct process *process = NULL;
    if (pid || command || rank != NO_RANK)
        labels.process = process = process_in(&profile->processes, pid, rank, command);
    profile_note_rank(profile, rank);
    reader->labels_of_run = profile_labels(profile, labels);
    reader->summed_process =
        profile->sums_processes && process_is_identified(process) ? process : NULL;
    reader->has_rank_alone = rank != NO_RANK && !pid && !command;
}

static void read_labels(struct pprof_reader *reader, const Pprof__Sample *sample)
{
    struct labels labels = {0};
    int64_t pid = 0, rank = NO_RANK;
    const char *command = NULL;
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Pprof__Label *label =
            pprof__label__unpack(&reader->allocator, sample->labels[i].len, sample->labels[i].data);
        if (!label) {
            reader->damage = "a label that cannot be read";
            break;
        }
        const char *key = pprof_text(reader, label->key_text);
        if (g_str_equal(key, "pid"))
            pid = label->number;
        else if (g_str_equal(key, "rank"))
            rank = parse_rank(pprof_text(reader, label->value_text));
        else if (g_str_equal(key, "command"))
            command = pprof_kept_text(reader, label->value_text);
        else if (g_strv_contains(THREAD_ID_KEYS, key))
            labels.thread_id = label->number;
        else if (g_strv_contains(THREAD_NAME_KEYS, key))
            labels.thread_name = pprof_kept_text(reader, label->value_text);
        else if (g_str_equal(key, "wait") && reader->columns[WALL].is_present)
            labels.wait = pprof_kept_text(reader, label->value_text);
        else if (g_str_equal(key, "region"))
            labels.region = pprof_kept_text(reader, label->value_text);
        else if (g_str_equal(key, "region_path"))
            labels.region_path = region_path_at(reader, label->value_text);
    }
    begin_run(reader, labels, pid, rank, command);
}

static bool have_same_labels(const Pprof__Sample *a, const Pprof__Sample *b)
{
    for (size_t i = 0; i < MIN(a->n_labels, b->n_labels); i++) {
        size_t size = a->labels[i].len;
        if (size != b->labels[i].len ||
            (size && memcmp(a->labels[i].data, b->labels[i].data, size) != 0))
            return false;
    }
    return a->n_labels == b->n_labels;
}

void pprof_read_labels(struct pprof_reader *reader, const Pprof__Sample *sample)
{
    if (reader->first_of_run && have_same_labels(sample, reader->first_of_run))
        return;
    reader->first_of_run = sample;
    read_labels(reader, sample);
}
