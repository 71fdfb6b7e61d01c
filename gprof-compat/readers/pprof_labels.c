#include "readers/pprof_reader.h"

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
        else if (g_str_equal(key, "thread_id"))
            labels.thread_id = label->number;
        else if (g_str_equal(key, "thread_name"))
            labels.thread_name = pprof_kept_text(reader, label->value_text);
        else if (g_str_equal(key, "wait") && reader->columns[WALL].is_present)
            labels.wait = pprof_kept_text(reader, label->value_text);
        else if (g_str_equal(key, "region"))
            labels.region = pprof_kept_text(reader, label->value_text);
        else if (g_str_equal(key, "region_path"))
            labels.region_path = pprof_kept_text(reader, label->value_text);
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
