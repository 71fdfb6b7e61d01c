#include "symbols/lines.h"

#include "support/intern.h"
#include "symbols/source_files.h"

/* Damaged DWARF can make a function its own caller. */
enum { MAX_INLINE_DEPTH = 256 };

static struct frame frame_of(const struct function *function, const char *file, unsigned line)
{
    return (struct frame){function, line && file ? intern(file) : NULL, file ? line : 0};
}

GArray *frames_at(const struct function *holder, uint64_t address)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
    struct binary *binary = holder->binary;
    const char *file = NULL, *symbol = NULL;
    unsigned line = 0;
    bool has_dwarf = binary && bfd_get_section_by_name(binary->debug, ".debug_info");
    asection *section = has_dwarf ? code_section_at(binary->debug, address) : NULL;
    bool found = section && bfd_find_nearest_line(binary->debug, section, binary_symbols(binary),
                                                  address - section->vma, &file, &symbol, &line);
    file = true_source_file(binary, address, file, line);
    while (found && frames->len < MAX_INLINE_DEPTH) {
        struct frame inlined = frame_of(NULL, file, line);
        const char *inlined_symbol = symbol ? symbol : "[inlined]";
        if (!bfd_find_inliner_info(binary->debug, &file, &symbol, &line))
            break;
        inlined.function = binary_function_named(binary, inlined_symbol);
        g_array_append_val(frames, inlined);
    }
    struct frame outermost = frame_of(holder, file, line);
    return g_array_append_val(frames, outermost);
}

struct frame function_beginning(const struct function *function)
{
    g_autoptr(GArray) frames = frames_at(function, function->start);
    return g_array_index(frames, struct frame, frames->len - 1);
}
