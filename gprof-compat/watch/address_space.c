#include "watch/address_space.h"

#include <stdlib.h>

#include "watch/memory_map.h"
#include "watch/remote_memory.h"

enum { TRUSTED_NS = 5000000, LISTING_PAUSE_NS = 100000000 };

#define VDSO "[vdso]"

/* Executable memory. Its binary is opened when it is first needed. */
struct area {
    uintptr_t start, end;
    uintptr_t base; /* where the file's start is mapped */
    char *path;     /* NULL for generated code */
    bool may_have_runtime, was_opened;
    struct code_file *file;
    int64_t checked_at;
};

static void clear_area(void *area)
{
    g_free(((struct area *)area)->path);
}

void address_space_clear(struct address_space *space)
{
    g_clear_pointer(&space->areas, g_array_unref);
}

static void list_areas(struct address_space *space)
{
    address_space_clear(space);
    space->areas = g_array_new(FALSE, FALSE, sizeof(struct area));
    g_array_set_clear_func(space->areas, clear_area);
    space->listed_at = space->now;
    space->listings++;
    g_autofree char *text = task_read_all(space->reader, "maps");
    if (!text)
        return;
    g_autofree char *program = g_file_read_link(task_path(space->reader, "exe").text, NULL);
    struct map_line line, head = {.path = ""}, previous = head;
    for (char *rest = text; take_map_line(&rest, &line);) {
        /* In a small file, several segments start in the first page. */
        bool goes_on = previous.end == line.start && g_str_equal(previous.path, line.path);
        if (line.file_offset == 0 && *line.path && !goes_on)
            head = line;
        previous = line;
        if (!is_executable(&line))
            continue;
        struct area area = {.start = line.start, .end = line.end, .base = head.start};
        if (g_str_equal(line.path, head.path) &&
            (*line.path == '/' || g_str_equal(line.path, VDSO)))
            area.path = g_strdup(line.path);
        area.may_have_runtime = area.path && (strstr(area.path, "libgmon2") ||
                                              (program && g_str_has_prefix(program, area.path)));
        g_array_append_val(space->areas, area);
    }
}

static int compare_with_area(const void *key, const void *item)
{
    uintptr_t address = *(const uintptr_t *)key;
    const struct area *area = item;
    return address < area->start ? -1 : address >= area->end;
}

static struct area *area_at(const struct address_space *space, uintptr_t address)
{
    if (!space->areas || !space->areas->len)
        return NULL;
    return bsearch(&address, space->areas->data, space->areas->len, sizeof(struct area),
                   compare_with_area);
}

static struct code_place place_in(struct address_space *space, struct area *area, uintptr_t address)
{
    if (area && area->path && !area->was_opened) {
        area->was_opened = true;
        area->checked_at = space->listed_at;
        area->file = code_file_at(space->reader, area->base, area->path);
    }
    if (!area || !area->file)
        return (struct code_place){NULL, address};
    return (struct code_place){area->file, address - area->base + area->file->head_address};
}

/* After dlclose or exec, another binary may have come to the same place. */
static bool is_current(struct address_space *space, struct area *area)
{
    if (!area->path)
        return true;
    if (!area->was_opened)
        return space->now - space->listed_at < TRUSTED_NS;
    if (!area->file)
        return space->now - space->listed_at < LISTING_PAUSE_NS;
    if (space->now - area->checked_at < TRUSTED_NS)
        return true;
    area->checked_at = space->now;
    uint8_t head[CODE_FILE_HEAD];
    return remote_read(space->reader.thread, area->base, head, sizeof head) &&
           memcmp(head, area->file->head, sizeof head) == 0;
}

struct code_place address_space_find(struct address_space *space, uintptr_t address)
{
    struct area *area = area_at(space, address);
    if (area ? !is_current(space, area) : space->now >= space->next_listing) {
        list_areas(space);
        area = area_at(space, address);
        /* A wrong address would have the maps read at every look. */
        if (!area)
            space->next_listing = space->now + TRUSTED_NS;
    }
    return place_in(space, area, address);
}

struct code_place address_space_guess(struct address_space *space, uintptr_t address)
{
    return place_in(space, area_at(space, address), address);
}

void address_space_doubt(struct address_space *space)
{
    if (space->now - space->listed_at >= LISTING_PAUSE_NS)
        list_areas(space);
}

GArray *address_space_runtimes(struct address_space *space)
{
    GArray *views = g_array_new(FALSE, FALSE, sizeof(uintptr_t));
    if (!space->areas)
        list_areas(space);
    for (guint i = 0; i < space->areas->len; i++) {
        struct area *area = &g_array_index(space->areas, struct area, i);
        if (!area->may_have_runtime)
            continue;
        const struct code_file *file = place_in(space, area, area->start).file;
        if (file && file->runtime_view) {
            uintptr_t view = area->base - file->head_address + file->runtime_view;
            g_array_append_val(views, view);
        }
    }
    return views;
}
