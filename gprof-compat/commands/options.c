#include "commands/options.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands/input.h"
#include "reports/table.h"
#include "support/messages.h"

enum { OPERAND = 1, FIRST_CODE_WITHOUT_LETTER = 256 };

static GArray *all_options(const struct usage *usage, gboolean *wants_help)
{
    GArray *all = g_array_new(TRUE, TRUE, sizeof(struct option_row));
    const struct option_row help[] = {
        OPTION_FLAG("help", 'h', wants_help, "Show this help"),
        OPTION_FLAG("help-all", 0, wants_help, NULL),
    };
    g_array_append_vals(all, help, G_N_ELEMENTS(help));
    for (const struct option_row *option = usage->options; option->name; option++)
        g_array_append_vals(all, option, 1);
    struct input_options *input = usage->input;
    if (!input)
        return all;
    const struct option_row shared[] = {
        OPTION_LIST("exe", 'e', &input->programs, "PROG",
                    "The binary of gmon files; one that has moved, or its directory"),
        OPTION_TEXT("thread", 't', &input->thread, "THREAD", "Only this thread: an ID or a name"),
        OPTION_TEXT("region", 'r', &input->region, "REGION", "Only what ran within this region"),
        OPTION_FLAG("wall", 'w', &input->wall, "Measure running plus waiting; see 'record --wall'"),
        OPTION_LIST("only-wait", 0, &input->only_waits, "WHY",
                    "As --wall, for these reasons alone, such as lock,file"),
        OPTION_LIST("without-wait", 0, &input->without_waits, "WHY",
                    "As --wall, less these reasons, such as sleep,network"),
    };
    return g_array_append_vals(all, shared, G_N_ELEMENTS(shared));
}

/* Such as "-o, --output=FILE". The caller frees it. */
static char *synopsis_of(const struct option_row *row)
{
    GString *text = g_string_new(NULL);
    if (row->letter)
        g_string_printf(text, "-%c, ", row->letter);
    g_string_append_printf(text, "--%s", row->name);
    if (row->placeholder)
        g_string_append_printf(text, row->kind == MAY_TAKE_TEXT ? "[=%s]" : "=%s",
                               row->placeholder);
    return g_string_free(text, FALSE);
}

G_GNUC_NORETURN static void exit_with_help(const struct usage *usage, const struct option_row *rows)
{
    printf("Usage:\n  %s [OPTION...] %s\n\n%s\n\nOptions:\n", g_get_prgname(), usage->operands,
           usage->summary);
    int width = 0;
    for (const struct option_row *row = rows; row->name; row++) {
        g_autofree char *synopsis = synopsis_of(row);
        width = MAX(width, (int)strlen(synopsis));
    }
    for (const struct option_row *row = rows; row->name; row++) {
        g_autofree char *synopsis = synopsis_of(row);
        if (row->help)
            printf("  %-*s  %s\n", width, synopsis, row->help);
    }
    if (usage->details)
        printf("\n%s\n", usage->details);
    exit(0);
}

/* What getopt_long returns for a row. */
static int code_of(const struct option_row *rows, const struct option_row *row)
{
    return row->letter ? row->letter : FIRST_CODE_WITHOUT_LETTER + (int)(row - rows);
}

static const struct option_row *row_with_code(const struct option_row *rows, int code)
{
    const struct option_row *row = rows;
    while (row->name && code_of(rows, row) != code)
        row++;
    return row->name ? row : NULL;
}

static void describe_to_getopt(const struct option_row *rows, GString *letters,
                               struct option *names)
{
    for (const struct option_row *row = rows; row->name; row++) {
        bool needs_value = row->kind == TAKES_TEXT || row->kind == TAKES_LIST;
        /* A flag may be written as --json=yes or --json=no. */
        *names++ = (struct option){row->name, needs_value ? required_argument : optional_argument,
                                   NULL, code_of(rows, row)};
        if (row->letter)
            g_string_append_printf(letters, "%c%s", row->letter,
                                   needs_value                  ? ":"
                                   : row->kind == MAY_TAKE_TEXT ? "::"
                                                                : "");
    }
}

static void append(char ***list, char *word)
{
    guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = word;
    (*list)[count + 1] = NULL;
}

static bool says_no(const char *value)
{
    static const char *const WORDS[] = {"no", "false", "off", "0", NULL};
    g_autofree char *word = g_strstrip(g_ascii_strdown(value, -1));
    return g_strv_contains(WORDS, word);
}

static void store(const struct option_row *row, const char *value)
{
    if (row->kind == TAKES_NOTHING)
        *row->flag = !value || !says_no(value);
    else if (row->kind == TAKES_LIST)
        append(row->list, g_strdup(value));
    else
        *row->text = g_strdup(value ? value : "");
}

char **parse_options(char **words, const struct usage *usage)
{
    gboolean wants_help = FALSE;
    g_autoptr(GArray) all = all_options(usage, &wants_help);
    const struct option_row *rows = &g_array_index(all, struct option_row, 0);
    /* + stops at the first operand. - goes on past it, even under POSIXLY_CORRECT. */
    g_autoptr(GString) letters = g_string_new(usage->runs_a_program ? "+:" : "-:");
    struct option *names = g_new0(struct option, all->len + 1);
    describe_to_getopt(rows, letters, names);

    GPtrArray *operands = g_ptr_array_new();
    int count = (int)g_strv_length(words);
    for (int code; (code = getopt_long(count, words, letters->str, names, NULL)) != -1;) {
        const struct option_row *row = row_with_code(rows, code);
        if (row)
            store(row, optarg);
        else if (code == OPERAND)
            g_ptr_array_add(operands, optarg);
        else if (code == ':')
            fatal_usage("%s needs a value", words[optind - 1]);
        else if (!optopt)
            fatal_usage("there is no option %s", words[optind - 1]);
        else if (optopt != '?')
            fatal_usage("there is no option -%c", optopt);
        if (wants_help || code == '?')
            exit_with_help(usage, rows);
    }
    g_free(names);
    for (int i = optind; i <= count; i++)
        g_ptr_array_add(operands, words[i]);
    return (char **)g_ptr_array_free(operands, FALSE);
}

unsigned parse_option_choice(const char *option, const char *value, const char *const *choices)
{
    g_autofree char *trimmed = value ? g_strstrip(g_strdup(value)) : NULL;
    for (unsigned i = 0; choices[i]; i++) {
        if (!trimmed || g_ascii_strcasecmp(trimmed, choices[i]) == 0)
            return i;
    }
    fatal_usage("%s takes one of %s, not '%s'", option, g_strjoinv(", ", (char **)choices), value);
}

/* 0 if it is no unit of time. */
static double seconds_in(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"", 1}, {"s", 1}, {"sec", 1}, {"ms", 0.001}, {"m", 60}, {"min", 60}, {"h", 3600}};
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (g_ascii_strcasecmp(unit, UNITS[i].name) == 0)
            return UNITS[i].seconds;
    }
    return 0;
}

gint64 parse_option_seconds(const char *option, const char *value, bool may_be_zero)
{
    const double least = 0.001, most = 1e7;
    if (!value)
        return 0;
    g_autofree char *trimmed = g_strstrip(g_strdup(value));
    char *unit = NULL;
    double seconds = g_ascii_strtod(trimmed, &unit);
    double scale = unit == trimmed ? 0 : seconds_in(g_strchug(unit));
    seconds *= scale;
    if (scale == 0 || !(seconds >= (may_be_zero ? 0 : least) && seconds <= most))
        fatal_usage("%s takes seconds from %g to %.0f, such as 5, 0.5, 500ms or 2m, not '%s'",
                    option, may_be_zero ? 0 : least, most, value);
    return (gint64)(seconds * G_USEC_PER_SEC + 0.5);
}

size_t parse_limit(const char *value, bool for_people)
{
    enum { ROWS_ON_A_TERMINAL = 30 };
    if (!value)
        return for_people && isatty(STDOUT_FILENO) ? ROWS_ON_A_TERMINAL : ALL_ROWS;
    guint64 limit = 0;
    g_autofree char *trimmed = g_strstrip(g_strdup(value));
    if (!g_ascii_string_to_unsigned(trimmed, 10, 0, G_MAXUINT32, &limit, NULL))
        fatal_usage("--limit takes a number of rows, or 0 for all, not '%s'", value);
    return limit;
}

double parse_percent(const char *option, const char *value)
{
    char *end = NULL;
    double percent = g_ascii_strtod(value, &end);
    bool has_number = end != value;
    end += strspn(end, " %");
    if (!has_number || *end || !isfinite(percent) || percent < 0)
        fatal_usage("%s takes a percentage such as 5 or 0.5, not '%s'", option, value);
    return percent;
}
