#include <glib.h>
#include <stdio.h>

#include "commands/commands.h"
#include "commands/settings_help.h"
#include "support/heap.h"
#include "support/messages.h"

static const struct command {
    const char *name, *summary;
    int (*run)(char **words);
} COMMANDS[] = {
    {"record", "Run a program and write its full profile", command_record},
    {"report", "Show self time, inclusive time and exact calls", command_report},
    {"annotate", "Show source lines with their time and calls", command_annotate},
    {"gprof", "Run gprof with every function under its own name", command_gprof},
    {"merge", "Sum gmon files, or full profiles", command_merge},
    {"diff", "Compare two profiles by function", command_diff},
    {"export", "Convert a profile for another tool", command_export},
    {"flame", "Write a web page with flame graphs, callers and source", command_flame},
};

static void print_help(FILE *stream)
{
    fputs("Usage:\n  gmon2 COMMAND [ARG...]\n\nCommands:\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %-9s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\nTo begin:\n  gmon2 record -- ./prog ARGS\n  gmon2 report\n  gmon2 annotate\n\n"
          "'gmon2 COMMAND --help' describes a command, and 'gmon2 --version' the release.\n"
          "'gmon2 help settings' lists the runtime's environment variables.\n",
          stream);
}

static int run(char **words)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(words[0], COMMANDS[i].name)) {
            g_autofree char *name = g_strconcat("gmon2 ", words[0], NULL);
            g_set_prgname(name);
            return COMMANDS[i].run(words);
        }
    }
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (program)
        fatal_usage("there is no command '%s'; to profile that program, put 'record --' before it",
                    words[0]);
    fatal_usage("there is no command '%s'", words[0]);
}

int main(int argc, char **argv)
{
    heap_prepare();
    g_set_prgname("gmon2");
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("gmon2 " PACKAGE_VERSION);
        return 0;
    }
    if (!g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1]))
        return run(argv + 1);
    if (argc == 2 || g_str_equal(argv[2], "help"))
        print_help(stdout);
    else if (g_str_equal(argv[2], "settings"))
        print_settings_help();
    else
        return run((char *[]){argv[2], "--help", NULL});
    return 0;
}
