#include "gmon_file.h"

#include "gmon_decoder.h"
#include "gmon_module.h"
#include "os/file.h"
#include "os/hash.h"
#include "os/message.h"
#include "os/text.h"
#include "run.h"

#include <limits.h>
#include <string.h>

/* What this process last added to a file. Its counts are cumulative, so the next write takes that
 * out again. */
struct contribution {
    struct contribution *next;
    uint64_t place;
    uint32_t lineage;
    struct sink content; /* has an error if there was no memory to keep it */
};

struct gmon_job {
    struct replacement file;
    const struct snapshot *snapshot;
    const struct module *module;
    uint64_t run;
    uint32_t lineage;
    const struct contribution *earlier;
    bool has_draft, clipped;
};

static struct arena arena;
static struct contribution *contributions;

/* This process's own part as a whole gmon file. Kept between writes to save page faults. */
static struct sink draft;

static struct gmon_encoder *begin_encoder(const struct gmon_job *job, struct sink *out)
{
    static struct gmon_encoder encoder;
    encoder = (struct gmon_encoder){.out = out, .format = gmon_format_of(job->module)};
    gmon_begin(&encoder, job->run, job->lineage);
    return &encoder;
}

static void encode_own_part(struct gmon_job *job, struct sink *out)
{
    struct gmon_encoder *encoder = begin_encoder(job, out);
    /* Random rounding keeps the sum over many short processes right. */
    encoder->carry = hash_mix(run.identity, run.process_began) % encoder->format.weight_per_count;
    gmon_add_module(encoder, job->snapshot, job->module);
    gmon_end(encoder);
    job->clipped |= encoder->clipped;
}

static void make_draft(struct gmon_job *job)
{
    if (job->has_draft)
        return;
    sink_begin_in_memory(&draft);
    encode_own_part(job, &draft);
    job->has_draft = true;
}

static void add_to_old(struct gmon_job *job, struct sink *out, const struct sink *old)
{
    bool holds_earlier = job->earlier && job->earlier->lineage == job->lineage;
    const struct sink *earlier = holds_earlier ? &job->earlier->content : &empty_sink;
    make_draft(job);
    if (draft.error || earlier->error) {
        sink_fail(out, -ENOMEM);
        return;
    }
    struct gmon_encoder *encoder = begin_encoder(job, out);
    encoder->subtracts = holds_earlier;
    for (int tag = GMON_HISTOGRAM; tag <= GMON_BASIC_BLOCKS; tag++) {
        if (tag == GMON_ARC)
            gmon_begin_arcs(encoder);
        gmon_replay(old, tag, 1, encoder);
        gmon_replay(&draft, tag, 1, encoder);
        gmon_replay(earlier, tag, -1, encoder);
    }
    gmon_end(encoder);
    job->clipped |= encoder->clipped;
}

static void produce(struct replacement *file, struct sink *out, const struct sink *old)
{
    struct gmon_job *job = (struct gmon_job *)file;
    struct gmon_header header;
    if (gmon_read_header(old, &header) && header.run == job->run) {
        job->lineage = header.lineage;
        add_to_old(job, out, old);
    } else if (job->has_draft && !draft.error) {
        job->lineage = ((const struct gmon_header *)draft.bytes)->lineage;
        sink_put(out, draft.bytes, draft.used);
    } else {
        encode_own_part(job, out);
    }
}

/* The same for every spelling of a path, and different after a chdir. */
static int find_place(const char *path, uint64_t *place)
{
    static char buffer[PATH_MAX];
    const char *name = base_name(path);
    struct text directory = TEXT_IN(buffer);
    text_add_span(&directory, path, name - path);
    text_add(&directory, ".");
    struct file_status status;
    int error = file_status_at(buffer, &status);
    *place = hash_bytes(status.identity, name, strlen(name));
    return error;
}

static struct contribution *find_contribution(uint64_t place)
{
    struct contribution *contribution = contributions;
    while (contribution && contribution->place != place)
        contribution = contribution->next;
    return contribution;
}

static struct contribution *add_contribution(uint64_t place)
{
    struct contribution *contribution = arena_take(&arena, sizeof *contribution);
    if (contribution) {
        *contribution = (struct contribution){.next = contributions, .place = place};
        contributions = contribution;
    }
    return contribution;
}

static uint64_t run_mark(const struct module *module)
{
    return hash_mix(run.identity, module->identity);
}

bool gmon_file_is_of_run(const char *path, const struct module *module)
{
    struct file_status status;
    if (file_status_at(path, &status) || !S_ISREG(status.mode))
        return false;
    int descriptor = file_open(path, O_RDONLY, 0);
    if (descriptor < 0)
        return false;
    struct gmon_header header = {0};
    KERNEL_CALL(SYS_read, descriptor, &header, sizeof header);
    file_close(descriptor);
    return header.run == run_mark(module);
}

int gmon_file_write(struct replacement *file, enum gmon_file_use use,
                    const struct snapshot *snapshot, const struct module *module)
{
    struct gmon_job job = {
        .file = *file,
        .snapshot = snapshot,
        .module = module,
        .run = use == GMON_FILE_OWN ? 0 : run_mark(module),
        .lineage = use == GMON_FILE_OWN ? 0 : random_number() | 1,
    };
    job.file.produce = produce;
    job.file.is_shared = use != GMON_FILE_OWN && run.has_forked;

    struct contribution *contribution = NULL;
    if (use == GMON_FILE_OF_RUN || (job.file.is_shared && contributions)) {
        uint64_t place;
        int error = find_place(file->path, &place);
        if (error)
            return error;
        job.earlier = contribution = find_contribution(place);
        if (use == GMON_FILE_OF_RUN && !contribution && !(contribution = add_contribution(place)))
            return -ENOMEM;
    }
    if (use == GMON_FILE_OF_RUN)
        make_draft(&job);

    int error = replace_file(&job.file);
    file->is_stream = job.file.is_stream;
    if (!error && use == GMON_FILE_OF_RUN) {
        struct sink spare = contribution->content;
        contribution->content = draft;
        contribution->lineage = job.lineage;
        draft = spare;
    }
    if (!error && job.clipped)
        SAY("some counts in ", file->path, " are too large for GMON2_CLASSIC and were cut");
    return error;
}

void gmon_files_after_fork(void)
{
    arena = (struct arena){0};
    contributions = NULL;
    draft = (struct sink){0};
}
