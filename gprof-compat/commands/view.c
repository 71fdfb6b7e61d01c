#include "commands/view.h"

#include "commands/input.h"
#include "reports/choice.h"
#include "reports/focus.h"
#include "support/colour.h"

static GHashTable *chosen_by(const char *pattern, const GPtrArray *functions)
{
    return pattern ? choose_functions(functions, pattern, BY_NAME_OR_PATTERN) : NULL;
}

struct view apply_view(const struct view_options *options, struct symbolizer *const *symbolizers,
                       size_t count)
{
    colour_choose(parse_option_choice("--color", options->colour, COLOURING_NAMES));
    bool narrows = narrows_stacks(options);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (size_t i = 0; i < count && (narrows || options->match); i++)
        g_ptr_array_extend_and_steal(functions,
                                     functions_of_profile(symbolizers[i], options->with_inlined));
    struct view view = {chosen_by(options->match, functions), chosen_by(options->focus, functions)};
    g_autoptr(GHashTable) ignored = chosen_by(options->ignore, functions);
    for (size_t i = 0; i < count && narrows; i++) {
        require_full_profile(symbolizers[i]->profile, "stacks");
        keep_stacks(symbolizers[i], view.focus, ignored, options->with_inlined);
    }
    return view;
}
