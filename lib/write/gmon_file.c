#include "gmon_file.h"

#include "gmon_module.h"
#include "inbox.h"
#include "os/file.h"
#include "os/hash.h"
#include "os/message.h"
#include "run.h"
#include "tally.h"

#include <stdatomic.h>

/* What this process last added to a file. The next write adds only what is new since then. */
struct contribution {
    struct contribution *next;
    uint64_t key, module_identity;
    uint32_t lineage;    /* of the file, if that was written from these counts alone */
    uint32_t sum;        /* else the sum that they are in */
    bool is_with_parent; /* else */
    struct sink content; /* has an error if there was no memory to keep it */
};

struct gmon_job {
    struct run_file shared;
    const struct gmon_request *request;
    uint32_t lineage;
    struct contribution *earlier;
    bool has_draft;
};

enum { MOST_COPIES = 64 }; /* for each module */

static struct arena arena;
static struct contribution *contributions; /* the last used comes first */

/* This process's own part as a whole gmon file. Kept between writes to save page faults. */
static struct sink draft;

static void encode_own_part(struct gmon_job *job, struct sink *out)
{
    static struct gmon_encoder encoder;
    const struct module *module = job->request->module;
    bool is_of_run = job->request->use != GMON_FILE_OWN;
    encoder = (struct gmon_encoder){.out = out, .format = gmon_format_of(module)};
    gmon_begin(&encoder, is_of_run ? run_file_mark(module) : module_build_stamp(module),
               is_of_run ? job->lineage : 0);
    /* Random rounding keeps the sum over many short processes right. */
    encoder.carry = run.self.identity % encoder.format.weight_per_count;
    for (int tag = 0; tag < GMON_TAG_COUNT; tag++) {
        if (tag == GMON_ARC)
            gmon_begin_arcs(&encoder);
        gmon_add_module(&encoder, job->request->snapshot, module, tag);
        job->shared.is_damaged |= is_of_run && !inbox_replay(module, tag, &encoder);
    }
    gmon_end(&encoder);
    job->shared.clipped |= encoder.clipped;
}

static void make_draft(struct gmon_job *job)
{
    if (job->has_draft)
        return;
    sink_begin_in_memory(&draft);
    encode_own_part(job, &draft);
    job->has_draft = true;
}

static void produce_own_part(struct replacement *file, struct sink *out)
{
    struct gmon_job *job = (struct gmon_job *)file;
    if (job->has_draft && !draft.error)
        sink_put(out, draft.bytes, draft.used);
    else
        encode_own_part(job, out);
}

static struct gmon_job begin_job(const struct gmon_request *request, const char *path)
{
    return (struct gmon_job){
        .shared = {.file = {.path = path, .produce = produce_own_part}, .module = request->module},
        .request = request,
        .lineage = random_number() | 1,
    };
}

/* A program that dumps in ever new directories would keep a copy of each file. The copy is needed
 * only if it comes back, and another process has added to that file. */
static void drop_old_copies(const struct module *module)
{
    size_t copies = 0;
    for (struct contribution *each = contributions; each; each = each->next)
        if (each->module_identity == module->identity && each->lineage && each->content.bytes &&
            ++copies >= MOST_COPIES) {
            sink_release_memory(&each->content);
            each->content.error = -ENOMEM;
        }
}

/* With a key of 0, the module's newest. What the parent has counts for whichever file comes next.
 * NULL without memory. */
static struct contribution *contribution_to(uint64_t key, const struct module *module)
{
    static struct contribution first_ones[4];
    static size_t used;
    for (struct contribution **link = &contributions, *each; (each = *link); link = &each->next)
        if (each->module_identity == module->identity &&
            (key ? each->key == key || each->is_with_parent : each->content.used != 0)) {
            *link = each->next;
            each->next = contributions;
            return contributions = each;
        }
    drop_old_copies(module);
    /* So that a profile can be written when memory has run out. */
    used = contributions ? used : 0;
    struct contribution *added =
        used < LENGTH_OF(first_ones) ? &first_ones[used++] : arena_take(&arena, sizeof *added);
    if (added) {
        *added = (struct contribution){
            .next = contributions, .key = key, .module_identity = module->identity};
        contributions = added;
    }
    return added;
}

static void keep_draft(struct gmon_job *job, uint32_t lineage, uint32_t sum)
{
    struct contribution *contribution = job->earlier;
    struct sink spare = contribution->content;
    contribution->content = draft;
    contribution->lineage = lineage;
    contribution->sum = sum;
    contribution->is_with_parent = false;
    draft = spare;
}

/* The part of this process's counts that a sum has already. */
static const struct sink *counted_in(uint64_t sum, const struct gmon_job *job)
{
    const struct contribution *earlier = job->earlier;
    if (sum_lineage(sum) == job->lineage)
        return &draft;
    bool is_counted = earlier->is_with_parent || earlier->sum == sum_number(sum) ||
                      (earlier->lineage && earlier->lineage == sum_lineage(sum));
    return is_counted ? &earlier->content : &empty_sink;
}

static int add_and_publish(struct gmon_job *job)
{
    uint64_t sum = job->shared.notice->sum;
    make_draft(job);
    const struct sink *counted = counted_in(sum, job);
    if (draft.error || counted->error || tally_change(sum_number(sum), &draft, counted))
        return -ENOMEM;
    int error = run_file_publish(&job->shared);
    /* The caller will put them elsewhere. */
    if (error)
        tally_change(sum_number(sum), counted, &draft);
    else
        keep_draft(job, 0, sum_number(sum));
    return error;
}

static int write_alone(struct gmon_job *job)
{
    int error = replace_file(&job->shared.file);
    if (!error && job->has_draft)
        keep_draft(job, job->lineage, 0);
    return error;
}

static int write_with_others(struct gmon_job *job, uint64_t key)
{
    struct run_file *shared = &job->shared;
    /* A name with the process ID in it takes no room on the board until that ID comes again. */
    shared->notice = job->request->has_own_name ? NULL : board_get(key);
    if (!shared->notice) {
        int64_t lineage = run_file_lineage(shared->file.path, shared->module);
        if (!job->earlier->is_with_parent && (lineage <= 0 || lineage == job->earlier->lineage))
            return write_alone(job);
        if (!(shared->notice = board_get(key)))
            return -ENOMEM;
    }
    if (job->earlier->is_with_parent)
        shared->file.produce = NULL;
    int error = run_file_write_alone_or_begin_sum(shared, job->earlier->lineage);
    if (error || shared->notice->sum)
        return error ? error : add_and_publish(job);
    keep_draft(job, job->lineage, 0);
    return 0;
}

static bool is_regular_or_absent(const char *path)
{
    struct file_status status;
    return file_status_at(path, &status) || S_ISREG(status.mode);
}

static int write_file_of_run(struct gmon_job *job)
{
    const struct gmon_request *request = job->request;
    struct replacement *file = &job->shared.file;
    bool is_shared = run.has_forked && is_regular_or_absent(file->path);
    if (!is_shared && request->use == GMON_FILE_OF_RUN_LAST)
        return replace_file(file);
    uint64_t key;
    int error = run_file_key(file->path, request->module, &key);
    if (error)
        return error;
    if (!(job->earlier = contribution_to(key, request->module)))
        return -ENOMEM;
    /* Before taking a turn, so that others do not wait for it. */
    make_draft(job);
    error = is_shared ? write_with_others(job, key) : write_alone(job);
    if (!error)
        job->earlier->key = key;
    return error;
}

enum warning { CLIPPED = 1, DAMAGED = 2 };

/* Every later writer of a shared file would repeat it. */
static bool is_first_to_warn(const struct gmon_job *job, enum warning warning)
{
    struct notice *notice = job->shared.notice;
    return !notice || !(atomic_fetch_or(&notice->warnings, warning) & warning);
}

static int finish(const struct gmon_job *job, int error)
{
    const char *path = job->shared.file.path;
    if (!error && job->shared.clipped && is_first_to_warn(job, CLIPPED))
        SAY("some counts in ", path, " are too large for GMON2_CLASSIC and were cut");
    if (!error && job->shared.is_damaged && is_first_to_warn(job, DAMAGED))
        SAY("some counts are missing from ", path, ": a process of the run has overwritten them");
    return error;
}

int gmon_file_write(const struct gmon_request *request, struct replacement *file)
{
    struct gmon_job job = begin_job(request, file->path);
    job.shared.file.is_private = file->is_private;
    int error = request->use == GMON_FILE_OWN || file->is_private ? replace_file(&job.shared.file)
                                                                  : write_file_of_run(&job);
    file->is_stream = job.shared.file.is_stream;
    return finish(&job, error);
}

int gmon_file_write_held(const struct gmon_request *request, struct held_file *held)
{
    struct gmon_job job = begin_job(request, held->path);
    job.shared.notice = held->notice;
    job.shared.mapping = &held->mapping;
    if (!(job.earlier = contribution_to(held->key, request->module)))
        return -ENOMEM;
    return finish(&job, add_and_publish(&job));
}

bool gmon_file_hand_to_parent(const struct gmon_request *request)
{
    struct gmon_job job = begin_job(request, NULL);
    if (!run_parent_will_write() || !(job.earlier = contribution_to(0, request->module)))
        return false;
    make_draft(&job);
    const struct sink *written = &job.earlier->content;
    if (draft.error || written->error || !inbox_hand_to_parent(request->module, &draft, written))
        return false;
    keep_draft(&job, 0, 0);
    job.earlier->is_with_parent = true;
    return true;
}

void gmon_file_after_fork(void)
{
    arena = (struct arena){0};
    contributions = NULL;
    draft = (struct sink){0};
}
