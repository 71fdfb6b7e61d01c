#include "commands/commands.h"

#include "annotation/hottest.h"
#include "annotation/printing.h"
#include "commands/input.h"
#include "commands/view.h"
#include "model/gmon_format.h"
#include "reports/choice.h"
#include "support/magic.h"
#include "support/messages.h"
#include "support/output.h"
#include "symbols/lambdas.h"

enum { HOTTEST_SHOWN = 3, MATCHES_SHOWN = 10 };

struct request {
    struct input_options input;
    struct view_options view;
    char *limit, *least_percent, **source_directories;
};

static char **parse(char **words, struct request *request)
{
    const struct option_row options[] = {
        OPTION_SOURCE_DIR(&request->source_directories),
        OPTION_TEXT("min-percent", 0, &request->least_percent, "PCT",
                    "Fold lines under PCT% of their function (default: 1)"),
        OPTION_TEXT("limit", 'n', &request->limit, "N", "Show N functions; 0 for all"),
        OPTIONS_OF_VIEW(&request->view),
        {0},
    };
    return parse_options(
        words, &(struct usage){
                   .operands = "[FUNCTION] [FILE...]",
                   .summary = "Shows the source of a function, or of the three hottest, with each "
                              "line's time\nand calls.",
                   .details = INPUT_DETAILS "\n\nFUNCTION is a PATTERN.\n" PATTERN_DETAILS,
                   .options = options,
                   .input = &request->input,
               });
}

/* A function may well have the name of a file, such as its program's. */
static bool names_a_profile(const char *word)
{
    return is_stream(word) || file_starts_with(word, GZIP_MAGIC) ||
           file_starts_with(word, GMON_COOKIE) ||
           g_regex_match_simple("\\.(pb|out)(\\.gz|\\.\\d+)?$", word, G_REGEX_RAW, 0);
}

static GPtrArray *annotate_hottest(struct symbolizer *symbolizer, size_t count)
{
    g_autoptr(GPtrArray) hottest = hottest_functions(symbolizer, count);
    if (!hottest->len)
        fatal("the profile has neither time nor calls; record a longer run");
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    bool may_be_inlined = false;
    for (guint i = 0; i < hottest->len; i++) {
        g_hash_table_insert(places, hottest->pdata[i], &hottest->pdata[i]);
        may_be_inlined |= !((const struct function *)hottest->pdata[i])->binary;
    }
    const GPtrArray *annotations = annotate_functions(symbolizer, places, may_be_inlined);
    /* Each takes its function's place, so that the hottest comes first. */
    ARRAY_EACH(struct annotation, annotation, annotations) {
        *(void **)g_hash_table_lookup(places, annotation->function) = annotation;
    }
    return g_steal_pointer(&hottest);
}

static gboolean is_inlined_support(void *function, G_GNUC_UNUSED void *value,
                                   G_GNUC_UNUSED void *data)
{
    return !((const struct function *)function)->binary && is_support_function(function);
}

static gboolean is_worth_showing(void *function, void *value, void *data)
{
    return !is_inlined_support(function, value, data);
}

/* A lambda that was inlined into its invoker has the same name and place, and is listed there. */
static void drop_repeated_lambdas(GPtrArray *annotations)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    ARRAY_EACH(const struct annotation, annotation, annotations) {
        if (!annotation->function->binary || lambda_role(annotation->function) != LAMBDA_INVOKER)
            continue;
        ARRAY_EACH(struct listing, listing, annotation->listings) {
            g_hash_table_insert(listed, (void *)listing->key.function, listing);
        }
    }
    for (guint i = annotations->len; i-- > 0;) {
        const struct annotation *annotation = annotations->pdata[i];
        const struct function *function = annotation->function;
        const struct listing *listing = g_hash_table_lookup(listed, function);
        if (listing && !function->binary && listing->cost.total == annotation->cost.total &&
            (is_nameless_call_operator(function) || lambda_role(function) == LAMBDA_BODY))
            g_ptr_array_remove_index(annotations, i);
    }
}

static GPtrArray *annotate_chosen(struct symbolizer *symbolizer, const char *pattern)
{
    g_autoptr(GPtrArray) functions = functions_of_profile(symbolizer, true);
    g_autoptr(GHashTable) chosen = choose_functions(functions, pattern, BY_NAME_OR_PATTERN);
    /* The wrappers around a function have its name in theirs, and would each repeat its lines. */
    if (g_hash_table_find(chosen, is_worth_showing, NULL))
        g_hash_table_foreach_remove(chosen, is_inlined_support, NULL);
    GPtrArray *annotations = annotate_functions(symbolizer, chosen, true);
    drop_repeated_lambdas(annotations);
    return annotations;
}

/* Those that have code of their own are named as in a report. */
static struct captions *captions_for(struct symbolizer *symbolizer, const GPtrArray *annotations)
{
    g_autoptr(GPtrArray) functions = functions_of_profile(symbolizer, false);
    ARRAY_EACH(const struct annotation, annotation, annotations) {
        g_ptr_array_add(functions, (void *)annotation->function);
    }
    return captions_new(functions);
}

int command_annotate(char **words)
{
    struct request request = {0};
    char **files = parse(words, &request);
    const char *pattern = *files && !names_a_profile(*files) ? *files++ : NULL;
    size_t limit = request.limit ? parse_limit(request.limit, true)
                   : pattern     ? MATCHES_SHOWN
                                 : HOTTEST_SHOWN;
    limit = limit ? limit : SIZE_MAX;
    double least_percent =
        request.least_percent ? parse_percent("--min-percent", request.least_percent) : 1;

    struct symbolizer *symbolizer = load_input(files, &request.input).symbolizer;
    modules_require(symbolizer->modules, DETAIL_ADDRESSES);
    request.view.with_inlined = true;
    apply_view(&request.view, &symbolizer, 1);
    struct annotated_source annotated = {
        .symbolizer = symbolizer,
        .sources = sources_new(symbolizer->profile, request.source_directories),
        .runs = count_runs(symbolizer),
        .least_percent = least_percent,
        .full_names = request.view.full_names,
    };
    GPtrArray *all =
        pattern ? annotate_chosen(symbolizer, pattern) : annotate_hottest(symbolizer, limit);
    annotated.captions = captions_for(symbolizer, all);
    annotated.left_out = all->len - MIN(all->len, limit);
    g_ptr_array_set_size(all, (int)MIN(all->len, limit));
    annotated.annotations = all;
    output_deliver("-",
                   (request.view.json ? annotations_as_json : annotations_as_text)(&annotated));
    return 0;
}
