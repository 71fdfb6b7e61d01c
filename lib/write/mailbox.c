#include "mailbox.h"

#include "mailbox_layout.h"
#include "names.h"
#include "os/file.h"
#include "os/lock.h"
#include "os/shared_memory.h"
#include "run.h"
#include "settings/settings.h"

#include <stdatomic.h>
#include <string.h>

enum { ANONYMOUS_SIZE = 256 << 20, MOST_SIZE = 1 << 30, MAPPED_AT_FIRST = 64 << 10 };

static struct shared_memory memory;
static bool belongs_to_record;

/* Two rooms are used in turn, so that the last letter stays whole while the next is written. */
static struct {
    uint32_t letter; /* its index and 1; 0 before the first */
    unsigned posts;
    struct room {
        size_t offset, size;
    } rooms[2];
} mine;

static struct mailbox *mailbox(void)
{
    return (struct mailbox *)memory.base;
}

int drop_box_open(const char *name)
{
    static char buffer[PATH_MAX];
    if (!wants_full_profile())
        return -ENOENT;
    struct text path = TEXT_IN(buffer);
    name_full_profile(&path);
    size_t directory_length = base_name(buffer) - buffer, suffix_length = sizeof DROP_BOX_SUFFIX;
    belongs_to_record =
        directory_length >= suffix_length &&
        after_prefix(buffer + directory_length - suffix_length, DROP_BOX_SUFFIX "/");
    if (!belongs_to_record)
        return -ENOENT;
    path.length = directory_length;
    text_add(&path, name);
    return file_open(buffer, O_RDWR, 0);
}

void mailbox_prepare(void)
{
    int descriptor = drop_box_open(MAILBOX_NAME);
    if (descriptor < 0)
        return;
    struct file_status status;
    if (file_status_of(descriptor, &status) == 0 && status.size <= MOST_SIZE)
        shared_memory_open(&memory, descriptor, status.size, MAPPED_AT_FIRST);
    file_close(descriptor);
}

void mailbox_before_fork(void)
{
    static _Atomic bool is_prepared;
    static struct lock lock;
    if (is_prepared || !wants_full_profile() || belongs_to_record)
        return;
    lock_take(&lock);
    if (!is_prepared)
        shared_memory_open(&memory, -1, ANONYMOUS_SIZE, MAPPED_AT_FIRST);
    is_prepared = true;
    lock_release(&lock);
}

void mailbox_after_fork(void)
{
    shared_memory_after_fork(&memory);
    memset(&mine, 0, sizeof mine);
}

bool mailbox_belongs_to_record(void)
{
    return belongs_to_record;
}

/* NULL if it cannot be had. The pointer lasts until more of the memory is reached. */
static struct letter *letter_at(uint32_t index)
{
    size_t offset = offsetof(struct mailbox, letters) + index * sizeof(struct letter);
    bool exists = index < MAILBOX_LETTERS &&
                  shared_memory_prepare_store(&memory, offset, sizeof(struct letter));
    return exists ? &mailbox()->letters[index] : NULL;
}

static bool is_within_bytes(uint64_t offset, uint64_t size)
{
    return offset >= sizeof(struct mailbox) && offset <= memory.size &&
           size <= memory.size - offset;
}

static bool widen(struct room *room, size_t needed)
{
    /* A process that dumps will need more next time. Most write once. */
    size_t size = mine.posts ? 2 * needed : needed;
    uint64_t offset = sizeof(struct mailbox) + atomic_fetch_add(&mailbox()->bytes_taken, size);
    if (!is_within_bytes(offset, size))
        return false;
    *room = (struct room){offset, size};
    return true;
}

bool mailbox_will_be_emptied(void)
{
    return mailbox() && (belongs_to_record || run_parent_will_write());
}

bool mailbox_post(const struct sink *profile)
{
    if (profile->error || !letter_at(0))
        return false;
    if (!mine.letter)
        mine.letter = atomic_fetch_add(&mailbox()->letters_taken, 1) + 1;
    struct room *room = &mine.rooms[mine.posts % 2];
    if ((profile->used > room->size && !widen(room, profile->used)) ||
        !shared_memory_prepare_store(&memory, room->offset, profile->used))
        return false;
    memcpy(memory.base + room->offset, profile->bytes, profile->used);
    struct letter *letter = letter_at(mine.letter - 1);
    if (!letter)
        return false;
    letter->process = run.self.pid;
    letter->process_began = run.process_began;
    letter->extent = (uint64_t)room->offset << 32 | profile->used;
    mine.posts++;
    /* The parent may have ended meanwhile, with or without this letter. */
    return mailbox_will_be_emptied() || !atomic_exchange(&letter->extent, 0);
}

void mailbox_withdraw(void)
{
    struct letter *letter = mine.letter ? letter_at(mine.letter - 1) : NULL;
    if (letter)
        letter->extent = 0;
}

bool mailbox_has_letters(void)
{
    return run.has_children && !belongs_to_record && mailbox() && mailbox()->letters_taken;
}

void mailbox_empty(letter_reader *read, void *closure)
{
    /* True letters do not overlap, so together they are no larger than the mailbox. */
    size_t left = memory.size;
    for (uint32_t i = 0; mailbox_has_letters() && i < mailbox()->letters_taken; i++) {
        struct letter *letter = letter_at(i);
        if (!letter)
            return;
        uint64_t extent = atomic_exchange(&letter->extent, 0), began = letter->process_began;
        uint32_t process = letter->process, offset = extent >> 32, size = (uint32_t)extent;
        if (!size || size > left || !is_within_bytes(offset, size) ||
            !shared_memory_reach(&memory, (size_t)offset + size))
            continue;
        left -= size;
        read(closure, process, began,
             &(struct sink){.bytes = (uint8_t *)memory.base + offset, .used = size});
    }
}
