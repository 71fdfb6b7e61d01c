#include "commands/chosen_name.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/ranks.h"
#include "readers/readers.h"
#include "support/messages.h"
#include "support/output.h"

/* After this long, the rank that has the turn is taken to have been killed. */
enum { PATIENCE_MS = 10000, POLL_MS = 20 };

/* A turn is a hidden directory, since mkdir is atomic even on file systems that refuse locks. */
static char *turn_for(const char *name)
{
    g_autofree char *directory = g_path_get_dirname(name), *base = g_path_get_basename(name);
    return g_strdup_printf("%s/.%s.gmon2-turn", directory, base);
}

static void await_turn(const char *turn)
{
    for (int ms = 0; ms < PATIENCE_MS && mkdir(turn, S_IRWXU) != 0 && errno == EEXIST;
         ms += POLL_MS)
        g_usleep(POLL_MS * G_TIME_SPAN_MILLISECOND);
}

/* The lowest rank in the file, or NO_RANK. What is no ordinary file is left to rank 0. */
static int64_t owner_of(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return NO_RANK;
    if (!S_ISREG(status.st_mode))
        return 0;
    struct profile *profile = profile_new();
    read_profile_file(profile, path, NULL);
    int64_t rank = g_array_index(profile->file_ranks, struct rank_range, 0).lowest;
    profile_free(profile);
    return rank;
}

static bool is_free_for(const char *name, unsigned rank)
{
    int64_t owner = owner_of(name);
    return owner == NO_RANK || owner == rank;
}

/* False if the program is a launcher itself, or hides the rank from its children. */
static bool will_show_owner(const struct profile *profile, unsigned rank)
{
    int64_t lowest = NO_RANK;
    for (guint i = 0; i < profile->file_ranks->len; i++) {
        int64_t next = g_array_index(profile->file_ranks, struct rank_range, i).lowest;
        if (next != NO_RANK && (lowest == NO_RANK || next < lowest))
            lowest = next;
    }
    return lowest == rank;
}

/* 0 if there is no such file. */
static int64_t written_ns(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return nanoseconds_of(status.st_mtim);
}

static bool move_other_rank_aside(const char *name, GError **error)
{
    int64_t owner = owner_of(name);
    if (owner <= 0)
        return true;
    g_autofree char *numbered = file_of_rank(name, (unsigned)owner);
    /* What an earlier job has left under the name must not replace this job's file. */
    return written_ns(numbered) > written_ns(name) || rename(name, numbered) == 0 ||
           fail(error, "cannot move rank %u's profile to %s: %s", (unsigned)owner, numbered,
                g_strerror(errno));
}

bool write_under_chosen_name(const char *name, unsigned rank, const struct profile *profile,
                             const GString *contents, GError **error)
{
    g_autofree char *turn = turn_for(name);
    /* A taken turn shows that the name is shared, so only rank 0 has to wait. Looking first keeps
     * thousands of ranks out of its way. */
    bool has_turn = rank == 0 || (will_show_owner(profile, rank) && is_free_for(name, rank) &&
                                  mkdir(turn, S_IRWXU) == 0);
    if (rank == 0)
        await_turn(turn);
    g_autofree char *path =
        rank && has_turn && is_free_for(name, rank) ? g_strdup(name) : file_of_rank(name, rank);
    bool is_written =
        (rank || move_other_rank_aside(name, error)) && output_write(path, contents, error);
    if (has_turn)
        rmdir(turn);
    return is_written;
}
