#include "watch/remote_memory.h"

#include <errno.h>
#include <glib.h>
#include <sys/uio.h>

enum { LEAST_PAGE_SIZE = 4096, FRAME_ROOM = 256 };

size_t remote_read_some(pid_t thread, uintptr_t address, void *bytes, size_t size)
{
    /* The kernel promises a short read only between two pieces. */
    size_t first = MIN(size, LEAST_PAGE_SIZE - address % LEAST_PAGE_SIZE);
    struct iovec here = {bytes, size};
    struct iovec there[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    ssize_t got = process_vm_readv(thread, &here, 1, there, first < size ? 2 : 1, 0);
    return MAX(got, 0);
}

bool remote_is_forbidden(pid_t thread, uintptr_t address)
{
    return !remote_read(thread, address, &(char){0}, 1) && (errno == EPERM || errno == ENOSYS);
}

static bool holds_word(const struct stack_copy *copy, uintptr_t address)
{
    return copy->size >= sizeof address && address - copy->start <= copy->size - sizeof address;
}

bool stack_word(struct stack_copy *copy, uintptr_t address, uintptr_t *word)
{
    if (!holds_word(copy, address)) {
        /* A frame's saved registers are asked for in any order. */
        size_t in_page = address % LEAST_PAGE_SIZE, before = MIN(in_page, FRAME_ROOM);
        copy->start = address - before;
        copy->size = remote_read_some(copy->thread, copy->start, copy->bytes,
                                      sizeof copy->bytes - (in_page - before));
    }
    if (!holds_word(copy, address))
        return false;
    memcpy(word, copy->bytes + (address - copy->start), sizeof *word);
    return true;
}
