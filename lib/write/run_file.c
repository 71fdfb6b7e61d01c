#include "run_file.h"

#include "gmon_decoder.h"
#include "gmon_module.h"
#include "os/file.h"
#include "os/hash.h"
#include "os/text.h"
#include "padded_file.h"
#include "run.h"
#include "tally.h"

#include <limits.h>
#include <stdatomic.h>
#include <string.h>

/* A process that loses its turn tries again. Each loss doubles the time that it is given. */
enum { MOST_TURNS = 12 };

uint64_t run_file_mark(const struct module *module)
{
    return hash_mix(run.identity, module->identity) << 32 | module_build_stamp(module);
}

int run_file_key(const char *path, const struct module *module, uint64_t *key)
{
    static char buffer[PATH_MAX];
    const char *name = base_name(path);
    struct text directory = TEXT_IN(buffer);
    text_add_directory_of(&directory, path);
    text_add(&directory, ".");
    struct file_status status;
    int error = file_status_at(buffer, &status);
    /* With no way to ask, the spelling has to do. */
    if (error == -ENOSYS || error == -EPERM) {
        status.identity = hash_bytes(0, buffer, directory.length);
        error = 0;
    }
    *key = hash_bytes(hash_mix(status.identity, module->identity), name, strlen(name));
    return error;
}

static int64_t lineage_in(int descriptor, const struct module *module)
{
    struct gmon_header header = {0};
    long got = file_read(descriptor, &header, sizeof header);
    return got < 0 ? got : header.run == run_file_mark(module) ? (int64_t)header.lineage : 0;
}

int64_t run_file_lineage(const char *path, const struct module *module)
{
    int descriptor = file_open_regular(path, O_RDONLY);
    if (descriptor < 0)
        return descriptor == -ENOENT ? 0 : descriptor;
    int64_t lineage = lineage_in(descriptor, module);
    file_close(descriptor);
    return lineage;
}

static uint64_t hidden_file_number(const struct run_file *shared, uint32_t turn)
{
    return hash_mix(hash_mix(run.identity, shared->notice->key), turn);
}

enum { NO_TURN_NEEDED = 1 };

/* Returns 0 with the turn, NO_TURN_NEEDED or a negative errno. */
static int take_turn(struct run_file *shared, bool (*is_needed)(const void *), const void *closure)
{
    enum turn_outcome outcome = turn_take(&shared->notice->turn, is_needed, closure);
    if (outcome == TURN_NOT_NEEDED || outcome == TURN_NEVER_CAME)
        return outcome == TURN_NOT_NEEDED ? NO_TURN_NEEDED : -ETIMEDOUT;
    if (outcome == TURN_TAKEN_OVER) {
        shared->notice->needs_sum = true;
        if (!shared->mapping)
            replace_cancel(shared->file.path, hidden_file_number(shared, turn_number() - 1));
    }
    shared->file.number = hidden_file_number(shared, turn_number());
    shared->file.is_wanted = turn_is_kept;
    return 0;
}

/* Returns whether the turn was kept. If not, what was written in it may have covered newer counts.
 */
static bool end_turn(void)
{
    bool is_kept = turn_is_kept();
    turn_release();
    return is_kept;
}

static void read_whole_file(struct sink *content, const char *path)
{
    int descriptor = file_open_regular(path, O_RDONLY);
    if (descriptor < 0) {
        sink_fail(content, descriptor);
        return;
    }
    sink_read_file(content, descriptor);
    file_close(descriptor);
}

static int begin_sum(struct run_file *shared, bool file_is_of_run)
{
    struct notice *notice = shared->notice;
    struct sink old = {0};
    sink_begin_in_memory(&old);
    if (file_is_of_run)
        read_whole_file(&old, shared->file.path);
    struct gmon_header header;
    if (!gmon_read_header(&old, &header) || header.run != run_file_mark(shared->module))
        old.used = header.lineage = 0;
    uint32_t sum = tally_begin_sum();
    int error = old.error ? old.error : !sum ? -ENOMEM : tally_change(sum, &old, &empty_sink);
    sink_release_memory(&old);
    /* Until this step the sum is nobody's, so being killed or overtaken before it does no harm. */
    if (!error)
        atomic_compare_exchange_strong(&notice->sum, &(uint64_t){0},
                                       (uint64_t)sum << 32 | header.lineage);
    return error;
}

static bool has_no_sum(const void *notice)
{
    return !((const struct notice *)notice)->sum;
}

int run_file_write_alone_or_begin_sum(struct run_file *shared, uint32_t own_lineage)
{
    for (;;) {
        int error = take_turn(shared, has_no_sum, shared->notice);
        if (error)
            return error == NO_TURN_NEEDED ? 0 : error;
        int64_t lineage = run_file_lineage(shared->file.path, shared->module);
        bool is_alone = shared->file.produce && !shared->notice->needs_sum &&
                        (lineage == 0 || lineage == own_lineage);
        if (lineage < 0) {
            error = lineage;
        } else if (is_alone) {
            error = replace_file(&shared->file);
        } else {
            shared->notice->needs_sum = true;
            error = begin_sum(shared, lineage != 0);
        }
        if (end_turn() || !is_alone)
            return error;
        shared->file.produce = NULL;
    }
}

static struct gmon_encoder *encode_sum(struct run_file *shared, struct sink *out, uint32_t lineage)
{
    static struct gmon_encoder encoder;
    encoder = (struct gmon_encoder){.out = out, .format = gmon_format_of(shared->module)};
    encoder.format.weight_per_count = 1;
    gmon_begin(&encoder, run_file_mark(shared->module), lineage);
    for (int tag = 0; tag < GMON_TAG_COUNT; tag++) {
        if (tag == GMON_ARC)
            gmon_begin_arcs(&encoder);
        shared->is_damaged |= !tally_replay(sum_number(shared->notice->sum), tag, &encoder);
    }
    gmon_end(&encoder);
    shared->clipped |= encoder.clipped;
    return &encoder;
}

static void produce_sum(struct replacement *file, struct sink *out)
{
    encode_sum((struct run_file *)file, out, LINEAGE_OF_SUM);
}

static void produce_padded_sum(struct replacement *file, struct sink *out)
{
    struct run_file *shared = (struct run_file *)file;
    struct sink content = {0};
    sink_begin_in_memory(&content);
    padded_file_produce(encode_sum(shared, &content, LINEAGE_OF_PADDED_SUM), out,
                        &shared->notice->held_length);
    sink_release_memory(&content);
}

static int store_sum(struct run_file *shared, struct shared_memory *mapping)
{
    struct sink content = {0};
    sink_begin_in_memory(&content);
    int error = padded_file_store(encode_sum(shared, &content, LINEAGE_OF_PADDED_SUM), mapping,
                                  &shared->notice->held_length);
    sink_release_memory(&content);
    return error;
}

/* The header decides, not the board: no other file may be mapped for a process that is about to
 * lose its rights. */
static int map_padded_file(const struct run_file *shared, struct shared_memory *mapping)
{
    int descriptor = file_open_regular(shared->file.path, O_RDWR);
    if (descriptor < 0)
        return descriptor;
    int error = lineage_in(descriptor, shared->module) == LINEAGE_OF_PADDED_SUM
                    ? padded_file_map(descriptor, mapping)
                    : -ESTALE;
    file_close(descriptor);
    return error;
}

static int write_sum(struct run_file *shared)
{
    if (shared->mapping)
        return store_sum(shared, shared->mapping);
    /* A new file would leave the holders writing to one that has no name. */
    struct shared_memory mapping = {0};
    if (shared->notice->holders && map_padded_file(shared, &mapping) == 0) {
        int error = store_sum(shared, &mapping);
        shared_memory_close(&mapping);
        if (!error)
            return 0;
    }
    shared->file.produce = produce_sum;
    return replace_file(&shared->file);
}

struct awaited_change {
    const struct notice *notice;
    enum route route;
    uint32_t number;
};

static bool is_unpublished(const void *closure)
{
    const struct awaited_change *change = closure;
    uint32_t published = change->notice->published[change->route];
    /* The numbers may wrap. */
    return published - change->number > change->notice->changes - change->number;
}

int run_file_publish(struct run_file *shared)
{
    struct notice *notice = shared->notice;
    struct awaited_change change = {notice, shared->mapping ? BY_MAPPING : BY_PATH, 0};
    for (int turns = 0; turns < MOST_TURNS; turns++) {
        change.number = atomic_fetch_add(&notice->changes, 1) + 1;
        int error = take_turn(shared, is_unpublished, &change);
        if (error)
            return error == NO_TURN_NEEDED ? 0 : error;
        uint32_t changes = notice->changes;
        error = write_sum(shared);
        /* A mapped file may have lost its name, so writing it serves only the other holders. */
        for (int route = change.route; !error && turn_is_kept() && route < ROUTE_COUNT; route++)
            notice->published[route] = changes;
        if (end_turn())
            return error;
    }
    return -ETIMEDOUT;
}

static bool always(const void *unused)
{
    (void)unused;
    return true;
}

int run_file_hold(struct run_file *shared, struct shared_memory *mapping)
{
    shared->file.produce = NULL;
    int error = run_file_write_alone_or_begin_sum(shared, 0);
    if (error)
        return error;
    atomic_fetch_add(&shared->notice->holders, 1);
    shared->file.produce = produce_padded_sum;
    for (int turns = 0; turns < MOST_TURNS && !(error = take_turn(shared, always, NULL)); turns++) {
        error = map_padded_file(shared, mapping);
        if (error && !(error = replace_file(&shared->file)))
            error = map_padded_file(shared, mapping);
        if (end_turn())
            break;
        shared_memory_close(mapping);
        error = -ETIMEDOUT;
    }
    if (error)
        atomic_fetch_sub(&shared->notice->holders, 1);
    return error;
}
