#include "commands/commands.h"

#include "commands/input.h"
#include "commands/options.h"
#include "support/messages.h"
#include "support/output.h"
#include "writers/writers.h"

int command_merge(char **words)
{
    char *output = NULL;
    const struct option_row options[] = {
        OPTION_TEXT("output", 'o', &output, "OUT", "Where the sum goes; - for stdout"),
        {0},
    };
    char **files = parse_options(
        words, &(struct usage){
                   .operands = "-o OUT FILE...",
                   .summary = "Sums gmon files of one program, or full profiles.",
                   .details = "No count is truncated, and the files' sampling rates may differ.",
                   .options = options,
               });
    if (!output || !*files)
        fatal_usage("merge needs -o OUT and the files to sum");
    output_check(output, true);

    struct profile *sum = load_profile(files);
    if (sum->kind == PROFILE_FULL) {
        struct symbolizer *symbolizer = symbolizer_new(sum, NULL);
        correct_profile(symbolizer, &(struct input_options){0});
        symbolizer_store_names(symbolizer);
    }
    output_deliver(output, sum->kind == PROFILE_FULL ? write_pprof(sum) : write_gmon(sum));
    return 0;
}
