#include "label.h"

#include "os/hash.h"
#include "os/lock.h"
#include "pair_table.h"

#include <string.h>

static struct lock lock;
static struct arena arena;
static struct pair_table labels; /* (hash of the name, outer label) */

static size_t kept_length(const char *name)
{
    size_t length = 0;
    while (length < LABEL_MAX_LENGTH && name[length])
        length++;
    /* Do not cut within a UTF-8 character. */
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    return length;
}

uint64_t label_hash(const char *name)
{
    return hash_bytes(0, name, kept_length(name));
}

bool label_has_name(const struct label *label, const char *name)
{
    size_t length = kept_length(name);
    return strlen(label->name) == length && memcmp(label->name, name, length) == 0;
}

static struct label *new_label(const struct label *outer, const char *name)
{
    size_t length = kept_length(name);
    struct label *label = arena_take(&arena, sizeof *label + length + 1);
    if (!label)
        return NULL;
    label->outer = outer;
    label->depth = outer ? outer->depth + 1 : 1;
    memcpy(label->name, name, length);
    label->name[length] = '\0';
    return label;
}

const struct label *label_get(const struct label *outer, const char *name)
{
    uint64_t hash = label_hash(name);
    const struct label *label;
    lock_take(&lock);
    do {
        struct pair_entry *entry = pair_table_get(&labels, &arena, hash++, (uintptr_t)outer);
        if (entry && !entry->count)
            entry->count = (uintptr_t)new_label(outer, name);
        label = pair_object(entry);
    } while (label && !label_has_name(label, name));
    lock_release(&lock);
    return label;
}

void labels_after_fork(void)
{
    lock_clear(&lock);
    arena = (struct arena){0};
    labels = (struct pair_table){0};
}
