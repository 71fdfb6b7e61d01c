#include "load_notice.h"

#include "compiler.h"
#include "symbols.h"
#include "text.h"

#include <errno.h>
#include <string.h>

static struct load_subscription *subscriptions;
static void (*executables_gmon_start)(void);

void load_notice_subscribe(struct load_subscription *subscription)
{
    subscription->next = subscriptions;
    WRITE_SHARED(subscriptions, subscription);
}

void load_notice_give(uintptr_t address_in_library)
{
    int saved_errno = errno;
    loader_note_load();
    struct image library;
    if (library_image_at(address_in_library, &library))
        for (struct load_subscription *next = READ_SHARED(subscriptions); next; next = next->next)
            next->handler(&library);
    errno = saved_errno;
}

static bool is_gmon_start(void *unused, const struct import *import)
{
    (void)unused;
    return strcmp(import->name, "__gmon_start__") == 0;
}

bool load_notice_comes_for(const struct image *image)
{
    return image_dynamic_value(image, DT_INIT) && image_search_imports(image, is_gmon_start, NULL);
}

static bool image_of(const struct link_map *node, struct image *image)
{
    return library_image_at((uintptr_t)node->l_ld, image);
}

/* The loader lists a batch together, each library after one that needs it. */
void load_notice_visit_batch(const struct image *library, load_handler *visit)
{
    struct image image;
    struct start_up_walk walk = {0};
    while (start_up_next_image(&walk, &image))
        if (image.segments == library->segments)
            return;
    const struct link_map *first = walk.node;
    while (first && first->l_name != library->path)
        first = first->l_next;
    for (const struct link_map *node = first; node && node != walk.node; node = node->l_prev)
        if (image_of(node, &image) && image_needs(&image, base_name(first->l_name)))
            first = node;
    for (; first; first = first->l_next)
        if (image_of(first, &image))
            visit(&image);
}

static void give_notice_and_go_on(void)
{
    load_notice_give(RETURN_ADDRESS);
    executables_gmon_start();
}

/* An executable linked with -pg has a __gmon_start__ of its own, which the loader finds before
 * ours. So its entry in the symbol table is pointed here, for the libraries still to come. */
void load_notice_prepare(void)
{
    const struct image *image = &executable_image;
    const ElfW(Sym) *symbol = image_definition(image, "__gmon_start__", NULL);
    if (!symbol)
        return;
    executables_gmon_start = (void (*)(void))(image->bias + symbol->st_value);
    image_write_word(image, (uintptr_t *)&symbol->st_value,
                     (uintptr_t)give_notice_and_go_on - image->bias);
}
