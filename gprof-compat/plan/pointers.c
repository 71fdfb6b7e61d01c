/* Finds the ways into code that lie in data: pointers and jump tables. */
#include "plan/survey.h"

#include "support/order.h"

static bool may_hold_pointers(const struct image *image, const struct section *section)
{
    const GElf_Shdr *header = &section->header;
    /* These two list no-ops, for tools that patch them. */
    if (!section->bytes || section_is_code(section) || !(header->sh_flags & SHF_ALLOC) ||
        g_str_equal(section->name, "__patchable_function_entries") ||
        g_str_equal(section->name, "__mcount_loc"))
        return false;
    return (header->sh_flags & SHF_WRITE) || header->sh_type == SHT_DYNSYM ||
           (image->header.e_type == ET_EXEC && header->sh_type == SHT_PROGBITS &&
            !g_str_has_prefix(section->name, ".eh_frame"));
}

static void mark_words(struct survey *survey, const struct section *section, size_t alignment,
                       enum mark as)
{
    uint64_t word;
    for (size_t at = -section->header.sh_addr % alignment;
         at + sizeof word <= section->header.sh_size; at += alignment) {
        memcpy(&word, section->bytes + at, sizeof word);
        mark(survey, word, as);
    }
}

/* A table holds addresses, or else distances from its own start. */
static uint64_t table_entry(uint64_t table, const uint8_t *bytes, size_t width)
{
    uint64_t address = 0;
    int32_t distance = 0;
    memcpy(width == sizeof address ? (void *)&address : &distance, bytes, width);
    return width == sizeof address ? address : table + distance;
}

/* One that leads only to functions is a table of functions, and a jump through it is a call. */
static void read_table(struct survey *survey, struct reference use, size_t room, size_t width)
{
    const uint8_t *bytes = NULL;
    size_t size = MIN(image_bytes_at(survey->image, use.target, &bytes), room), end = 0;
    bool has_label = false;
    for (; end + width <= size; end += width) {
        uint64_t target = table_entry(use.target, bytes + end, width);
        if (!is_within_code(survey, target))
            break;
        has_label |= routine_holds(use.from, target) && target != use.from->start;
    }
    for (size_t at = 0; at < end; at += width) {
        uint64_t target = table_entry(use.target, bytes + at, width);
        if (has_label)
            survey_note_jump(survey, use.from, target);
        else
            mark(survey, target, MARK_POINTED_TO);
    }
}

static int by_target(const void *a, const void *b)
{
    return ORDER(((const struct reference *)a)->target, ((const struct reference *)b)->target);
}

/* A table's length is not known. It ends where the next that a jump may use begins. */
static void read_tables(struct survey *survey)
{
    enum { MOST_USERS = 64 }; /* of a jump table. It keeps the work linear. */
    g_array_sort(survey->data_uses, by_target);
    uint64_t table = UINT64_MAX, end = UINT64_MAX;
    unsigned users = 0;
    for (guint i = survey->data_uses->len; i-- > 0;) {
        struct reference use = g_array_index(survey->data_uses, struct reference, i);
        if (!use.from->has_indirect_jump)
            continue;
        if (use.target != table)
            end = table, table = use.target, users = 0;
        const struct routine *pointee = routine_at(survey, table);
        if (users++ < MOST_USERS && !(pointee && pointee->start == table)) {
            read_table(survey, use, end - table, sizeof(int32_t));
            read_table(survey, use, end - table, sizeof(uint64_t));
        }
    }
}

void survey_scan_data(struct survey *survey)
{
    image_relocate(survey->image);
    FOR_EACH_SECTION(section, survey->image)
    {
        if (may_hold_pointers(survey->image, section))
            mark_words(survey, section, sizeof(uint64_t), MARK_POINTED_TO);
    }
    /* A tracer may put a breakpoint on a probe at any time. */
    const struct section *probes = image_section_named(survey->image, ".note.stapsdt");
    if (probes)
        mark_words(survey, probes, sizeof(uint32_t), MARK_READ);
    read_tables(survey);
}
