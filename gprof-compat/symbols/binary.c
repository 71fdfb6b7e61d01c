#include "symbols/binary.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>

#include "support/intern.h"
#include "support/messages.h"

/* libbfd's remarks on debug information are of no use to someone reading a profile. */
static void ignore_remark(G_GNUC_UNUSED const char *format, G_GNUC_UNUSED va_list arguments)
{
}

static bfd *open_elf(const char *path)
{
    static bool started;
    if (!started) {
        bfd_init();
        bfd_set_error_handler(ignore_remark);
        started = true;
    }
    bfd *file = bfd_openr(path, NULL);
    if (!file)
        return NULL;
    file->flags |= BFD_DECOMPRESS;
    if (bfd_check_format(file, bfd_object) && bfd_get_flavour(file) == bfd_target_elf_flavour)
        return file;
    bfd_close(file);
    errno = ENOEXEC;
    return NULL;
}

static bfd *open_debug_file(bfd *file)
{
    if (bfd_get_section_by_name(file, ".debug_info"))
        return file;
    const char *directory = g_getenv("GMON2_DEBUG_DIR");
    if (!directory || !*directory)
        directory = "/usr/lib/debug";
    char *path = bfd_follow_build_id_debuglink(file, directory);
    if (!path)
        path = bfd_follow_gnu_debuglink(file, directory);
    bfd *debug = path ? open_elf(path) : NULL;
    free(path);
    return debug ? debug : file;
}

static const char *build_id_of(const bfd *file)
{
    g_autoptr(GString) hex = g_string_new(NULL);
    for (size_t i = 0; file->build_id && i < file->build_id->size; i++)
        g_string_append_printf(hex, "%02x", file->build_id->data[i]);
    return intern(hex->str);
}

/* libbfd names only the architectures that it was built for. */
static unsigned machine_of(bfd *file)
{
    uint8_t field[sizeof(Elf32_Half)] = {0};
    g_autoptr(GMappedFile) contents = g_mapped_file_new(bfd_get_filename(file), FALSE, NULL);
    if (contents && g_mapped_file_get_length(contents) >= sizeof(Elf32_Ehdr))
        memcpy(field, g_mapped_file_get_contents(contents) + offsetof(Elf32_Ehdr, e_machine),
               sizeof field);
    return bfd_get_16(file, field);
}

struct binary *binary_open(const char *path, GError **error)
{
    bool is_special =
        g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    bfd *file = is_special ? NULL : open_elf(path);
    if (!file) {
        fail(error, "%s: %s", path,
             is_special || errno == ENOEXEC ? "not an ELF program or library, or a truncated one"
                                            : g_strerror(errno));
        return NULL;
    }
    struct binary *binary = g_new0(struct binary, 1);
    binary->path = intern(path);
    g_autofree char *name = g_path_get_basename(path);
    binary->module = intern(name);
    binary->build_id = build_id_of(file);
    binary->layout = (struct gmon_layout){bfd_get_arch_size(file) / 8, bfd_big_endian(file)};
    binary->machine = machine_of(file);
    binary->changed_s = bfd_get_mtime(file);
    binary->file = file;
    binary->debug = open_debug_file(file);
    return binary;
}

static asymbol **read_symbols(bfd *file, bool dynamic)
{
    long size =
        dynamic ? bfd_get_dynamic_symtab_upper_bound(file) : bfd_get_symtab_upper_bound(file);
    asymbol **symbols = g_malloc0(MAX(size, 0) + sizeof(void *));
    if (size > 0 && (dynamic ? bfd_canonicalize_dynamic_symtab(file, symbols)
                             : bfd_canonicalize_symtab(file, symbols)) < 0)
        symbols[0] = NULL;
    return symbols;
}

asymbol **binary_symbols(struct binary *binary)
{
    if (!binary->symbols)
        binary->symbols = read_symbols(binary->debug, false);
    return binary->symbols;
}

asymbol **binary_dynamic_symbols(struct binary *binary)
{
    if (!binary->dynamic_symbols)
        binary->dynamic_symbols = read_symbols(binary->file, true);
    return binary->dynamic_symbols;
}

asection *code_section_at(bfd *file, uint64_t address)
{
    for (asection *section = file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE && address - section->vma < section->size)
            return section;
    }
    return NULL;
}

uint64_t binary_address_of_offset(const struct binary *binary, uint64_t file_offset)
{
    for (const asection *section = binary->file->sections; section; section = section->next) {
        uint64_t within = file_offset - section->filepos;
        if (section->flags & SEC_CODE && within < section->size)
            return section->vma + within;
    }
    return 0;
}

bool binary_read_code(const struct binary *binary, uint64_t address, void *bytes, size_t size)
{
    asection *section = code_section_at(binary->file, address);
    return section &&
           bfd_get_section_contents(binary->file, section, bytes, address - section->vma, size);
}
