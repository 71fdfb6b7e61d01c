#include "gprof/stand_ins.h"

#include "gprof/elf_writer.h"

/* Decompressed; NULL if the section has none. */
static void *contents_of(bfd *file, asection *section)
{
    bfd_byte *contents = NULL;
    if (section->flags & SEC_HAS_CONTENTS)
        bfd_malloc_and_get_section(file, section, &contents);
    return contents;
}

static bool is_dwarf(const asection *section)
{
    return g_str_has_prefix(section->name, ".debug_") ||
           g_str_equal(section->name, ".gnu_debugaltlink");
}

void write_renamed_binary(const char *path, struct binary *binary, bool keep_static)
{
    struct elf_writer *writer = elf_writer_new(path, binary);
    for (asection *section = binary->file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE)
            elf_add_code(writer, section->name, section->vma, contents_of(binary->file, section),
                         section->size);
    }
    for (asection *section = binary_debug(binary)->sections; section; section = section->next) {
        if (is_dwarf(section))
            elf_add_debug_data(writer, section->name, contents_of(binary_debug(binary), section),
                               section->size);
    }
    g_autoptr(GArray) functions = binary_functions(binary);
    for (guint i = 0; i < functions->len; i++) {
        const struct function *function = &g_array_index(functions, struct function, i);
        elf_add_function(writer, function->symbol, function->start,
                         is_global_for_gprof(function, keep_static));
    }
    elf_writer_finish(writer);
}
