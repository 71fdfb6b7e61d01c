#include "commands/commands.h"

#include <stdio.h>
#include <unistd.h>

#include "commands/input.h"
#include "gprof/arguments.h"
#include "gprof/stand_ins.h"
#include "model/gmon_format.h"
#include "readers/readers.h"
#include "support/child.h"
#include "support/magic.h"
#include "support/messages.h"
#include "support/output.h"
#include "support/scratch.h"
#include "symbols/uncounted.h"
#include "writers/writers.h"

static const char HELP[] =
    "Usage:\n"
    "  gmon2 gprof [GPROF OPTION...] [PROG [FILE...]]\n\n"
    "Runs gprof (or $GPROF) with every function under its own name. Stock gprof gives\n"
    "the time and calls of f.isra.0, f.part.0 and OpenMP regions to a neighbour.\n\n"
    "FILE is a gmon file or a full profile (default: gmon.out, or else gmon2.pb).\n"
    "With a full profile, one call graph spans the program and its libraries, and\n"
    "PROG may be left out.\n"
    "PROG is never changed. 'gprof --help' lists the options.\n";

static int run_gprof(const struct gprof_arguments *arguments, char *program, char *const *files)
{
    const char *setting = g_getenv("GPROF");
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    g_ptr_array_add(command, setting && *setting ? (char *)setting : "gprof");
    g_ptr_array_extend(command, arguments->options, NULL, NULL);
    g_ptr_array_add(command, "--");
    if (program)
        g_ptr_array_add(command, program);
    do
        g_ptr_array_add(command, *files);
    while (*files++);
    return run_child((char **)command->pdata, environ, false,
                     "; install binutils, or set GPROF to the command");
}

static int run_on_stand_in_profile(const struct gprof_arguments *arguments, char *program,
                                   const struct profile *gmon)
{
    g_autofree char *path = scratch_path("profile.gmon");
    output_deliver(path, write_gmon(gmon));
    return run_gprof(arguments, program, (char *[]){path, NULL});
}

static int run_on_full_profile(const struct gprof_arguments *arguments, char *stand_in,
                               struct symbolizer *symbolizer)
{
    if (arguments->sum)
        fatal("-s needs gmon files; 'gmon2 merge' sums full profiles");
    if (arguments->static_call_graph || arguments->own_symbols)
        fatal("-c and -S need a gmon file; make one with 'gmon2 export --format gmon'");
    modules_require(symbolizer->modules, DETAIL_FUNCTIONS);
    int status = run_on_stand_in_profile(
        arguments, stand_in, write_spanning_binary(stand_in, symbolizer, arguments->no_static));
    /* Last, so that it does not scroll away. */
    warn_of_unknown_calls(symbolizer, NULL);
    return status;
}

static bool has_stream(char *const *files)
{
    while (*files && !is_stream(*files))
        files++;
    return *files;
}

static int run_on_gmon_files(const struct gprof_arguments *arguments, char *stand_in,
                             struct symbolizer *symbolizer, char *const *files)
{
    struct modules *modules = symbolizer->modules;
    const struct profile *sum = symbolizer->profile;
    write_renamed_binary(stand_in, modules_binary(modules, modules_program(modules)),
                         arguments->no_static);
    /* gprof reads all files at the first one's rate, and truncates the gmon.sum of -s. */
    bool reads_them_right = sum->gprof_can_sum && !(sum->is_foreign && files[1]);
    int status = (reads_them_right || arguments->file_info) && !has_stream(files)
                     ? run_gprof(arguments, stand_in, files)
                     : run_on_stand_in_profile(arguments, stand_in, sum);
    if (status == 0 && arguments->sum)
        output_deliver("gmon.sum", write_gmon(sum));
    return status;
}

/* A damaged one too, if it is compressed as ours are. */
static bool is_full_profile(const char *path)
{
    if (file_starts_with(path, GZIP_MAGIC))
        return true;
    struct profile *profile = profile_new();
    bool is_full = read_profile_file(profile, path, NULL) && profile->kind == PROFILE_FULL;
    profile_free(profile);
    return is_full;
}

int command_gprof(char **words)
{
    struct gprof_arguments arguments = parse_gprof_arguments(words);
    if (arguments.help) {
        fputs(HELP, stdout);
        return 0;
    }
    char **files = arguments.files;
    if (arguments.version || arguments.own_format)
        exit_like_child(run_gprof(&arguments, NULL, files));

    if (*files && file_starts_with(*files, GMON_COOKIE))
        fatal_usage("%s is a gmon file, which does not name its program; put that before it",
                    *files);

    /* With no operand, gprof takes a.out and gmon.out. */
    char *programs[] = {"a.out", NULL};
    struct input_options options = {
        .programs = programs, .ignores_stacks = true, .is_for_other_tool = true};
    if (*files && !is_stream(*files) && !is_full_profile(*files))
        programs[0] = *files++;
    else if (*files || (!g_file_test("a.out", G_FILE_TEST_EXISTS) &&
                        g_file_test(DEFAULT_FULL_PROFILE, G_FILE_TEST_EXISTS)))
        options.programs = NULL;
    files = files_or_default(files, &options);
    /* There is nothing to put right in the user's own symbols. */
    if (arguments.own_symbols && (is_stream(*files) || !is_full_profile(*files)))
        exit_like_child(run_gprof(&arguments, NULL, arguments.files));

    struct symbolizer *symbolizer = load_input(files, &options).symbolizer;
    g_autofree char *stand_in = scratch_path("program");
    exit_like_child(symbolizer->profile->kind == PROFILE_FULL
                        ? run_on_full_profile(&arguments, stand_in, symbolizer)
                        : run_on_gmon_files(&arguments, stand_in, symbolizer, files));
}
