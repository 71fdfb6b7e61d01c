#include "model/summary.h"

#include <inttypes.h>

#include "model/profile.h"

/* Each rank names its own file, and memory must not grow with the ranks. */
enum { MAX_TEXT_LINES = 100 };

enum kind { TEXT, COUNT, SECONDS };

struct line {
    enum kind kind;
    uint64_t value;
    char name[]; /* of a TEXT line, all of it */
};

struct summary {
    GPtrArray *lines;
    GHashTable *by_name;
    unsigned text_lines;
};

struct summary *summary_new(void)
{
    struct summary *summary = g_new0(struct summary, 1);
    summary->lines = g_ptr_array_new_with_free_func(g_free);
    summary->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return summary;
}

void summary_free(struct summary *summary)
{
    g_hash_table_unref(summary->by_name);
    g_ptr_array_unref(summary->lines);
    g_free(summary);
}

static enum kind parse_value(const char *text, uint64_t *value)
{
    guint64 count = 0;
    if (g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &count, NULL)) {
        *value = count;
        return COUNT;
    }
    char *unit = NULL;
    double nanoseconds = g_ascii_strtod(text, &unit) * NS_PER_SECOND;
    if (!g_ascii_isdigit(*text) || !g_str_equal(unit, " s") || nanoseconds >= (double)INT64_MAX)
        return TEXT;
    *value = (uint64_t)(nanoseconds + 0.5);
    return SECONDS;
}

void summary_add(struct summary *summary, const char *text)
{
    uint64_t value = 0;
    const char *colon = strstr(text, ": ");
    enum kind kind = colon ? parse_value(colon + 2, &value) : TEXT;
    g_autofree char *name = kind == TEXT ? g_strdup(text) : g_strndup(text, colon - text);

    struct line *line = g_hash_table_lookup(summary->by_name, name);
    if (!line) {
        if (kind == TEXT && summary->text_lines++ >= MAX_TEXT_LINES)
            return;
        size_t size = strlen(name) + 1;
        line = g_malloc0(sizeof *line + size);
        line->kind = kind;
        memcpy(line->name, name, size);
        g_ptr_array_add(summary->lines, line);
        g_hash_table_insert(summary->by_name, line->name, line);
    }
    line->value += MIN(value, UINT64_MAX - line->value);
}

uint64_t summary_value(const struct summary *summary, const char *name)
{
    const struct line *line = g_hash_table_lookup(summary->by_name, name);
    return line ? line->value : 0;
}

GPtrArray *summary_lines(const struct summary *summary)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH(const struct line, line, summary->lines) {
        GString *text = g_string_new(line->name);
        if (line->kind == COUNT)
            g_string_append_printf(text, ": %" PRIu64, line->value);
        else if (line->kind == SECONDS)
            g_string_append_printf(text, ": %.3f s", (double)line->value / NS_PER_SECOND);
        g_ptr_array_add(texts, g_string_free(text, FALSE));
    }
    return texts;
}
