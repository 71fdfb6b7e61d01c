#include "window_box.h"

#include "mailbox.h"
#include "os/file.h"
#include "os/fork_gate.h"
#include "os/process.h"
#include "os/text.h"
#include "pprof.h"

#include <stdatomic.h>
#include <string.h>

#ifdef SYS_geteuid32
#define USER_CALL SYS_geteuid32
#else
#define USER_CALL SYS_geteuid
#endif

enum { MAPPED_AT_FIRST = 64 << 10 };

static struct window_box *shared(const struct box *box)
{
    return (struct window_box *)box->memory.base;
}

/* Of a file that others own, a process with privileges would tell them what it is doing. */
static bool is_own(const struct file_status *status)
{
    return status->owner == (uid_t)KERNEL_CALL(USER_CALL) && !(status->mode & (S_IRWXG | S_IRWXO));
}

static bool take_descriptor(struct box *box, int descriptor, bool must_be_own)
{
    if (descriptor < 0)
        return false;
    struct file_status status;
    /* Not all of it at once, which mlockall would fill in. */
    if (file_status_of(descriptor, &status) == 0 && (!must_be_own || is_own(&status)) &&
        status.size > sizeof(struct window_box) && status.size <= MOST_WINDOW_BOX_SIZE &&
        shared_memory_open(&box->memory, descriptor, MAPPED_AT_FIRST, MAPPED_AT_FIRST))
        box->memory.size = status.size;
    file_close(descriptor);
    if (box_is_open(box) &&
        (!kernel_can_read((uintptr_t)shared(box)) || shared(box)->mark != KNOCK_MARK))
        box_close(box);
    return box_is_open(box);
}

bool box_open_by_token(struct box *box, uint32_t token)
{
    static const char *const places[] = WINDOW_PLACES;
    if ((token & WINDOW_PLACE_MASK) >= LENGTH_OF(places))
        return false;
    char buffer[48];
    struct text path = TEXT_IN(buffer);
    text_add(&path, places[token & WINDOW_PLACE_MASK]);
    text_add(&path, "/" WINDOW_FILE_PREFIX);
    text_add_digits(&path, token, 16, 8);
    fork_gate_begin_descriptors();
    bool is_open = take_descriptor(box, file_open_regular(buffer, O_RDWR), true);
    fork_gate_end_descriptors();
    return is_open;
}

bool box_open_in_drop_box(struct box *box)
{
    return take_descriptor(box, drop_box_open(WINDOW_FILE_IN_DROP_BOX), false);
}

void box_close(struct box *box)
{
    shared_memory_close(&box->memory);
    box->letter = 0;
}

uint64_t box_window(const struct box *box)
{
    return shared(box)->window;
}

enum window_phase box_phase(const struct box *box)
{
    return shared(box)->phase;
}

bool box_lease_has_run_out(const struct box *box)
{
    return kernel_clock(CLOCK_REALTIME) > shared(box)->lease_end;
}

/* NULL if it cannot be had. The pointer lasts until more of the memory is reached. */
static struct window_letter *own_letter(struct box *box)
{
    if (!box->letter)
        box->letter = atomic_fetch_add(&shared(box)->letters_taken, 1) + 1;
    uint32_t index = box->letter - 1;
    size_t size = sizeof(struct window_letter);
    bool exists = index < WINDOW_LETTERS &&
                  shared_memory_prepare_store(
                      &box->memory, offsetof(struct window_box, letters) + index * size, size);
    return exists ? &shared(box)->letters[index] : NULL;
}

void box_answer(struct box *box, enum letter_state state)
{
    struct window_letter *letter = own_letter(box);
    if (!letter)
        return;
    letter->process = owner_process;
    letter->state = state;
}

static bool store(struct box *box, const struct sink *profile)
{
    uint64_t offset =
        sizeof(struct window_box) + atomic_fetch_add(&shared(box)->bytes_taken, profile->used);
    if (offset < sizeof(struct window_box) || offset > box->memory.size ||
        !shared_memory_prepare_store(&box->memory, offset, profile->used))
        return false;
    memcpy(box->memory.base + offset, profile->bytes, profile->used);
    struct window_letter *letter = own_letter(box);
    if (letter)
        letter->extent = offset << 32 | profile->used;
    return letter != NULL;
}

void box_post(struct box *box, const struct snapshot *snapshot, enum letter_state state)
{
    struct sink profile = {0};
    sink_begin_in_memory(&profile);
    fork_gate_begin_descriptors();
    pprof_write(&profile, snapshot, NULL);
    fork_gate_end_descriptors();
    box_answer(box, !profile.error && store(box, &profile) ? state : LETTER_NO_MEMORY);
    sink_release_memory(&profile);
}

void box_after_fork(struct box *box)
{
    shared_memory_after_fork(&box->memory);
    box->letter = 0;
}
