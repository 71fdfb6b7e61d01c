#include "model/process.h"

#include <inttypes.h>

#include "support/intern.h"
#include "support/text.h"

/* A build makes processes without end. Later ones are known by their rank alone. */
enum { MAX_PROCESSES = 100000 };

struct process *process_in(struct catalog *processes, int64_t pid, int64_t rank,
                           const char *command)
{
    struct process wanted = {.key = {pid, rank, command}};
    size_t unpadded = offsetof(struct process, key.command) + sizeof command;
    struct process *known = catalog_find(processes, &wanted, unpadded);
    if (known)
        return known;
    if (processes->values->len >= MAX_PROCESSES)
        wanted = (struct process){.key.rank = rank};
    return catalog_intern(processes, &wanted, unpadded, sizeof wanted);
}

void process_add_summed(struct process *process, uint64_t time, uint64_t calls)
{
    process->summed_time += MIN(time, INT64_MAX - process->summed_time);
    process->summed_calls += MIN(calls, INT64_MAX - process->summed_calls);
}

void process_add_summed_waiting(struct process *process, uint64_t time)
{
    process->summed_waiting += MIN(time, INT64_MAX - process->summed_waiting);
}

int64_t parse_rank(const char *text)
{
    guint64 rank = 0;
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &rank, NULL) ? (int64_t)rank
                                                                            : NO_RANK;
}

bool has_summed_processes(const struct catalog *processes)
{
    CATALOG_EACH(const struct process, process, processes) {
        if (process->summed_time || process->summed_calls)
            return true;
    }
    return false;
}

size_t count_ranks(const struct catalog *processes)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_int64_hash, g_int64_equal);
    CATALOG_EACH(struct process, process, processes) {
        if (process->key.rank != NO_RANK)
            g_hash_table_add(ranks, &process->key.rank);
    }
    return g_hash_table_size(ranks);
}

char *process_as_comment(const struct process *process)
{
    GString *comment = g_string_new(NULL);
    g_string_printf(comment, "#process: pid %" PRId64, process->key.pid);
    if (process->key.rank != NO_RANK)
        g_string_append_printf(comment, ", rank %" PRId64, process->key.rank);
    g_string_append_printf(comment, ", sampled %" PRIu64 ", calls %" PRIu64, process->summed_time,
                           process->summed_calls);
    if (process->summed_waiting)
        g_string_append_printf(comment, ", waited %" PRIu64, process->summed_waiting);
    if (process->key.command)
        g_string_append_printf(comment, ", command %s", process->key.command);
    return g_string_free(comment, FALSE);
}

bool process_from_comment(const char *comment, struct process *process)
{
    static const char COMMAND[] = ", command ";
    int64_t time = 0, calls = 0, waiting = 0;
    *process = (struct process){.key.rank = NO_RANK};
    if (!text_take_number(&comment, "#process: pid ", &process->key.pid))
        return false;
    text_take_number(&comment, ", rank ", &process->key.rank);
    if (!text_take_number(&comment, ", sampled ", &time) ||
        !text_take_number(&comment, ", calls ", &calls))
        return false;
    text_take_number(&comment, ", waited ", &waiting);
    process_add_summed(process, time, calls);
    process_add_summed_waiting(process, waiting);
    if (g_str_has_prefix(comment, COMMAND))
        process->key.command = intern(comment + strlen(COMMAND));
    return true;
}
