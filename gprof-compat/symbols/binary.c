#include "symbols/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../lib/os/layout_id.h"
#include "support/intern.h"
#include "support/messages.h"
#include "support/text.h"
#include "symbols/debug_files.h"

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

static const char *build_id_of(const bfd *file)
{
    g_autofree char *hex =
        file->build_id ? text_hex(file->build_id->data, file->build_id->size) : NULL;
    return intern(hex ? hex : "");
}

/* libbfd shows no segments, and names only the architectures that it was built for. */
static void read_headers(struct binary *binary)
{
    binary->code_segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    elf_version(EV_CURRENT);
    int descriptor = open(binary->path, O_RDONLY | O_CLOEXEC);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    GElf_Phdr segment;
    binary->machine = gelf_getehdr(elf, &header) ? header.e_machine : EM_NONE;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            g_array_append_val(binary->code_segments, segment);
    }
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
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
    binary->changed_s = bfd_get_mtime(file);
    binary->file = file;
    read_headers(binary);
    return binary;
}

void binary_close(struct binary *binary)
{
    bfd_close(binary->file);
    g_array_unref(binary->code_segments);
    g_free(binary);
}

bfd *binary_debug(struct binary *binary)
{
    if (binary->debug_file)
        return binary->debug_file;
    g_autofree char *path =
        bfd_get_section_by_name(binary->file, ".debug_info") ? NULL : debug_file_of(binary);
    bfd *found = path ? open_elf(path) : NULL;
    return binary->debug_file = found ? found : binary->file;
}

static bool has_symbols(bfd *file)
{
    return bfd_get_symtab_upper_bound(file) > (long)sizeof(asymbol *);
}

bool binary_has_own_symbols(const struct binary *binary)
{
    return has_symbols(binary->file);
}

const char *binary_layout_id(const struct binary *binary)
{
    uint64_t id = 0;
    for (guint i = 0; i < binary->code_segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->code_segments, GElf_Phdr, i);
        id = layout_id_add(layout_id_add(id, segment->p_vaddr), segment->p_memsz);
    }
    asection *section = bfd_get_section_by_name(binary->file, ".eh_frame_hdr");
    bfd_byte *table = NULL;
    if (section && bfd_malloc_and_get_section(binary->file, section, &table))
        id = layout_id_add_bytes(id, table, section->size);
    free(table);
    g_autofree char *text = g_strdup_printf(LAYOUT_ID_PREFIX "%016" PRIx64, id);
    return intern(text);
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
    if (!binary->symbols) {
        bfd *debug = binary_debug(binary);
        binary->symbols = read_symbols(has_symbols(debug) ? debug : binary->file, false);
    }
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

struct code_extent binary_code_extent(const struct binary *binary)
{
    struct code_extent code = {UINT64_MAX, 0};
    for (const asection *section = binary->file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE) {
            code.start = MIN(code.start, section->vma);
            code.end = MAX(code.end, section->vma + section->size);
        }
    }
    return code;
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

uint64_t binary_address_in_mapping(const struct binary *binary, const struct mapping *mapping,
                                   uint64_t distance)
{
    /* A mapping may span several segments, which lie further apart than in the file.
     */
    for (guint i = 0; i < binary->code_segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(binary->code_segments, GElf_Phdr, i);
        uint64_t address = segment->p_vaddr + distance;
        if (segment->p_offset == mapping->key.file_offset && code_section_at(binary->file, address))
            return address;
    }
    return binary_address_of_offset(binary, mapping->key.file_offset + distance);
}

bool binary_read_code(const struct binary *binary, uint64_t address, void *bytes, size_t size)
{
    asection *section = code_section_at(binary->file, address);
    return section &&
           bfd_get_section_contents(binary->file, section, bytes, address - section->vma, size);
}
