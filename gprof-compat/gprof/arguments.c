#include "gprof/arguments.h"

#include <getopt.h>

#include "support/iberty.h"

enum { OPERAND = 1 };

/* The options that matter here, and all whose value may be a word of its own. Any other is one
 * word, so it is passed on whether or not this gprof knows it. */
static const char LETTERS[] = "-aA::cC::d::e:E:f:F:hiI:J::k:m:n:N:O:p::P::q::Q::R:sS:t:vw:Z::";
static const struct option NAMES[] = {
    {"no-static", no_argument, NULL, 'a'},
    {"static-call-graph", no_argument, NULL, 'c'},
    {"help", no_argument, NULL, 'h'},
    {"file-info", no_argument, NULL, 'i'},
    {"sum", no_argument, NULL, 's'},
    {"version", no_argument, NULL, 'v'},
    {"directory-path", required_argument, NULL, 'I'},
    {"min-count", required_argument, NULL, 'm'},
    {"time", required_argument, NULL, 'n'},
    {"no-time", required_argument, NULL, 'N'},
    {"file-format", required_argument, NULL, 'O'},
    {"file-ordering", required_argument, NULL, 'R'},
    {"external-symbol-table", required_argument, NULL, 'S'},
    {"table-length", required_argument, NULL, 't'},
    {"width", required_argument, NULL, 'w'},
    {0},
};

struct gprof_arguments parse_gprof_arguments(char **words)
{
    int count = (int)g_strv_length(words);
    expandargv(&count, &words); /* @FILE */
    struct gprof_arguments arguments = {.options = g_ptr_array_new()};
    GPtrArray *files = g_ptr_array_new();
    opterr = 0;
    for (int next = 1, option; (option = getopt_long(count, words, LETTERS, NAMES, NULL)) != -1;) {
        for (; next < optind; next++)
            g_ptr_array_add(option == OPERAND ? files : arguments.options, words[next]);
        arguments.no_static |= option == 'a';
        arguments.static_call_graph |= option == 'c';
        arguments.help |= option == 'h';
        arguments.file_info |= option == 'i';
        arguments.own_format |= option == 'O' && !strchr("am", *optarg);
        arguments.sum |= option == 's';
        arguments.own_symbols |= option == 'S';
        arguments.version |= option == 'v';
    }
    for (int i = optind; i <= count; i++)
        g_ptr_array_add(files, words[i]);
    arguments.files = (char **)g_ptr_array_free(files, FALSE);
    return arguments;
}
