#include "label.h"

#include "limit.h"
#include "os/hash.h"
#include "os/lock.h"
#include "pair_table.h"

#include <string.h>

const struct label other_label = {.name = OTHER_NAME, .depth = 1, .is_other = true};

static struct lock lock;
static struct arena arena;
static struct pair_table labels;       /* (hash of the name, outer label) */
static struct pair_table other_labels; /* (0, outer label) */

struct quota {
    unsigned used, most;
    enum limit limit;
};

static struct quota region_paths = {0, MOST_REGION_PATHS, LIMIT_REGION_PATHS};
static struct quota thread_names = {0, MOST_THREAD_NAMES, LIMIT_THREAD_NAMES};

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
    typedef uint64_t __attribute__((aligned(1), may_alias)) loose_word;
    size_t length = kept_length(name), done = 0;
    uint64_t hash = 0, rest = 0;
    for (; length - done >= sizeof hash; done += sizeof hash)
        hash = hash_mix(hash, *(const loose_word *)(name + done));
    for (; done < length; done++)
        rest = rest << 8 | (unsigned char)name[done];
    return hash_mix(hash, rest);
}

bool label_has_name(const struct label *label, const char *name)
{
    const char *kept = label->name;
    size_t same = 0;
    while (kept[same] && kept[same] == name[same])
        same++;
    return !kept[same] && (!name[same] || kept_length(name) == same);
}

static struct label *add_label(struct pair_entry *entry, const struct label *outer,
                               const char *name)
{
    size_t length = kept_length(name);
    struct label *label = entry ? arena_take(&arena, sizeof *label + length + 1) : NULL;
    if (!label)
        return NULL;
    char *copy = memcpy(label + 1, name, length);
    copy[length] = '\0';
    *label = (struct label){.name = copy, .outer = outer, .depth = outer ? outer->depth + 1 : 1};
    entry->count = (uintptr_t)label;
    return label;
}

static const struct label *other_within(const struct label *outer)
{
    if (!outer)
        return &other_label;
    struct pair_entry *entry = pair_table_get(&other_labels, &arena, 0, (uintptr_t)outer);
    struct label *label = pair_object(entry);
    if (!label && (label = add_label(entry, outer, OTHER_NAME)))
        label->is_other = true;
    return label;
}

static const struct label *get(struct quota *quota, const struct label *outer, const char *name)
{
    uint64_t hash = label_hash(name);
    lock_take(&lock);
    const struct label *label;
    while ((label = pair_object(pair_table_find(&labels, hash, (uintptr_t)outer))) &&
           !label_has_name(label, name))
        hash++;
    if (!label && quota->used == quota->most) {
        limit_note(quota->limit);
        label = other_within(outer);
    } else if (!label) {
        label = add_label(pair_table_get(&labels, &arena, hash, (uintptr_t)outer), outer, name);
        quota->used += label != NULL;
    }
    lock_release(&lock);
    return label;
}

const struct label *label_of_region(const struct label *outer, const char *name)
{
    return get(&region_paths, outer, name);
}

const struct label *label_of_thread(const char *name)
{
    return get(&thread_names, NULL, name);
}

const struct label *label_of_other_regions(const struct label *outer)
{
    lock_take(&lock);
    const struct label *label = other_within(outer);
    lock_release(&lock);
    return label;
}

void labels_after_fork(void)
{
    lock_clear(&lock);
    arena = (struct arena){0};
    labels = other_labels = (struct pair_table){0};
    region_paths.used = thread_names.used = 0;
}
