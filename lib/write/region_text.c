#include "region_text.h"

static void add_name(struct text *text, const char *name)
{
    for (const char *next = name; *next; next++) {
        text_add(text, *next == '/' || *next == '\\' ? "\\" : "");
        text_add_span(text, next, 1);
    }
}

void add_region_path(struct text *text, const struct label *innermost)
{
    for (unsigned depth = 1; depth <= innermost->depth; depth++) {
        const struct label *region = innermost;
        while (region->depth > depth)
            region = region->outer;
        text_add(text, depth > 1 ? "/" : "");
        add_name(text, region->name);
    }
}

static void add_class(struct text *text, unsigned class, uint64_t runs, uint64_t nanoseconds)
{
    /* The thread may be between adding to one sum and to the other, now or at the last reset. */
    if (duration_class(nanoseconds / runs) != class)
        nanoseconds = runs * duration_class_start(class);
    text_add(text, " ");
    text_add_number(text, runs);
    text_add(text, "/");
    text_add_number(text, nanoseconds);
}

bool describe_durations(struct text *text, const struct ledger *ledger, struct thread_labels thread)
{
    /* Only its owner may look a key up in a table. */
    static uint64_t nanoseconds[DURATION_CLASS_COUNT];
    const struct pair_table *table = &ledger->tables[LEDGER_DURATIONS];
    if (!ledger->region || !READ_SHARED(table->newest))
        return false;
    FOR_EACH_PAIR(sum, table)
        if (sum->second == DURATION_NANOSECONDS)
            nanoseconds[sum->first] = pair_unsettled(sum);

    text_add(text, "#region: thread ");
    text_add_number(text, thread.id);
    text_add(text, ", runs");
    size_t length_without_runs = text->length;
    FOR_EACH_PAIR(sum, table) {
        uint64_t runs = sum->second == DURATION_RUNS ? pair_unsettled(sum) : 0;
        if (runs)
            add_class(text, sum->first, runs, nanoseconds[sum->first]);
    }
    if (text->length == length_without_runs)
        return false;
    text_add(text, ", in ");
    add_name(text, thread.name ? thread.name->name : "");
    text_add(text, "/");
    add_region_path(text, ledger->region);
    return true;
}
