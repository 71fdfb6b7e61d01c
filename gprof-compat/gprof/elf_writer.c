#include "gprof/elf_writer.h"

#include "support/messages.h"

struct elf_writer {
    bfd *file;
    GPtrArray *symbols;
};

static void require(bool succeeded)
{
    if (!succeeded)
        fatal("cannot write a symbol file for gprof in %s: %s", g_get_tmp_dir(),
              bfd_errmsg(bfd_get_error()));
}

struct elf_writer *elf_writer_new(const char *path, const struct binary *model)
{
    bfd *file = bfd_openw(path, model ? bfd_get_target(model->file) : NULL);
    require(file && bfd_set_format(file, bfd_object));
    if (model)
        bfd_set_arch_mach(file, bfd_get_arch(model->file), bfd_get_mach(model->file));
    require(bfd_set_file_flags(file, EXEC_P | HAS_SYMS));
    struct elf_writer *writer = g_new0(struct elf_writer, 1);
    *writer = (struct elf_writer){file, g_ptr_array_new()};
    return writer;
}

/* libbfd takes contents only once the whole layout is known. */
static asection *add_section(struct elf_writer *writer, const char *name, flagword flags,
                             void *contents, uint64_t size)
{
    asection *section = bfd_make_section_anyway_with_flags(
        writer->file, name, flags | SEC_READONLY | (contents ? SEC_HAS_CONTENTS : 0));
    require(section && bfd_set_section_size(section, size));
    section->userdata = contents;
    return section;
}

void elf_add_code(struct elf_writer *writer, const char *name, uint64_t address, void *contents,
                  uint64_t size)
{
    flagword flags = SEC_CODE | SEC_ALLOC | (contents ? SEC_LOAD : 0);
    bfd_set_section_vma(add_section(writer, name, flags, contents, size), address);
}

void elf_add_debug_data(struct elf_writer *writer, const char *name, void *contents, uint64_t size)
{
    add_section(writer, name, SEC_DEBUGGING, contents, size);
}

static void add_symbol(struct elf_writer *writer, const char *name, asection *section,
                       uint64_t offset, flagword flags)
{
    asymbol *symbol = bfd_make_empty_symbol(writer->file);
    require(symbol);
    symbol->name = name;
    symbol->section = section;
    symbol->value = offset;
    symbol->flags = flags;
    g_ptr_array_add(writer->symbols, symbol);
}

void elf_add_function(struct elf_writer *writer, const char *name, uint64_t address, bool global)
{
    asection *section = code_section_at(writer->file, address);
    add_symbol(writer, name, section, address - section->vma,
               BSF_FUNCTION | (global ? BSF_GLOBAL : BSF_LOCAL));
}

/* gprof ends each function at the next symbol, so the last one needs a successor. */
static void add_end_of_code(struct elf_writer *writer)
{
    asection *last = NULL;
    for (asection *section = writer->file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE && (!last || section->vma > last->vma))
            last = section;
    }
    if (last)
        add_symbol(writer, "etext", last, last->size, BSF_GLOBAL);
}

void elf_writer_finish(struct elf_writer *writer)
{
    add_end_of_code(writer);
    require(bfd_set_symtab(writer->file, (asymbol **)writer->symbols->pdata, writer->symbols->len));
    for (asection *section = writer->file->sections; section; section = section->next) {
        if (section->userdata)
            require(bfd_set_section_contents(writer->file, section, section->userdata, 0,
                                             section->size));
        g_clear_pointer(&section->userdata, g_free);
    }
    require(bfd_close(writer->file));
    g_ptr_array_unref(writer->symbols);
    g_free(writer);
}
