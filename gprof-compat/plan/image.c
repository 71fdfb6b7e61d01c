#include "plan/image.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "support/messages.h"
#include "symbols/build_id.h"

/* A stub must reach all of it, and all that it refers to. */
enum { MOST_CODE_BYTES = 200 << 20 };

const struct section *image_section_named(const struct image *image, const char *name)
{
    FOR_EACH_SECTION(section, image)
    {
        if (section->bytes && g_str_equal(section->name, name))
            return section;
    }
    return NULL;
}

const struct section *image_section_at(const struct image *image, uint64_t address)
{
    FOR_EACH_SECTION(section, image)
    {
        if (address - section->header.sh_addr < section->header.sh_size && section->bytes &&
            (section->header.sh_flags & SHF_ALLOC))
            return section;
    }
    return NULL;
}

size_t image_bytes_at(const struct image *image, uint64_t address, const uint8_t **bytes)
{
    const struct section *section = image_section_at(image, address);
    *bytes = section ? section->bytes + (address - section->header.sh_addr) : NULL;
    return section ? section_end(section) - address : 0;
}

uint64_t image_file_offset(const struct image *image, uint64_t address)
{
    const struct section *section = image_section_at(image, address);
    return section ? address - section->header.sh_addr + section->header.sh_offset : 0;
}

void image_visit_relocations(const struct image *image,
                             void (*visit)(void *closure, const Elf64_Rela *relocation),
                             void *closure)
{
    FOR_EACH_SECTION(section, image)
    {
        if (section->header.sh_type != SHT_RELA || !(section->header.sh_flags & SHF_ALLOC))
            continue;
        Elf64_Rela relocation;
        for (size_t at = 0; section->bytes && at + sizeof relocation <= section->header.sh_size;
             at += sizeof relocation)
            visit(closure, memcpy(&relocation, section->bytes + at, sizeof relocation));
    }
}

uint64_t image_dynamic_name(const struct image *image, size_t symbol, const char **name)
{
    const struct section *symbols = image_section_named(image, ".dynsym");
    const struct section *names = image_section_named(image, ".dynstr");
    Elf64_Sym entry;
    if (!symbols || !names || symbol >= symbols->header.sh_size / sizeof entry)
        return 0;
    memcpy(&entry, symbols->bytes + symbol * sizeof entry, sizeof entry);
    *name = elf_strptr(image->elf, symbols->header.sh_link, entry.st_name);
    return *name ? names->header.sh_addr + entry.st_name : 0;
}

GArray *image_find_exports(const struct image *image, GHashTable *names)
{
    enum { VERSION_IS_HIDDEN = 0x8000 };
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    const struct section *symbols = image_section_named(image, ".dynsym");
    const struct section *versions = image_section_named(image, ".gnu.version");
    const char *name = NULL;
    for (size_t i = 0; symbols && image_dynamic_name(image, i, &name); i++) {
        Elf64_Sym symbol;
        Elf64_Versym version = 0;
        memcpy(&symbol, symbols->bytes + i * sizeof symbol, sizeof symbol);
        if (versions && i < versions->header.sh_size / sizeof version)
            memcpy(&version, versions->bytes + i * sizeof version, sizeof version);
        unsigned type = ELF64_ST_TYPE(symbol.st_info);
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF &&
            !(version & VERSION_IS_HIDDEN) && g_hash_table_contains(names, name))
            g_array_append_vals(offsets, &(uint64_t){image_file_offset(image, symbol.st_value)}, 1);
    }
    return offsets;
}

/* Some linkers leave the place itself empty. */
static void relocate(void *image, const Elf64_Rela *relocation)
{
    const struct section *section = image_section_at(image, relocation->r_offset);
    if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_RELATIVE && section &&
        (section->header.sh_flags & SHF_WRITE) &&
        section_end(section) - relocation->r_offset >= sizeof relocation->r_addend)
        memcpy(section->bytes + (relocation->r_offset - section->header.sh_addr),
               &relocation->r_addend, sizeof relocation->r_addend);
}

static void read_sections(struct image *image)
{
    size_t file_size = 0, names = 0;
    uint8_t *file = (uint8_t *)elf_rawfile(image->elf, &file_size);
    elf_getshdrstrndx(image->elf, &names);
    for (Elf_Scn *next = NULL; (next = elf_nextscn(image->elf, next));) {
        struct section section = {0};
        const GElf_Shdr *header = gelf_getshdr(next, &section.header);
        if (!header || !(section.name = elf_strptr(image->elf, names, header->sh_name)))
            continue;
        if (header->sh_type != SHT_NOBITS && header->sh_offset <= file_size &&
            header->sh_size <= file_size - header->sh_offset)
            section.bytes = file + header->sh_offset;
        g_array_append_val(image->sections, section);
    }
}

/* The sections of code in one segment make one range. */
static bool add_range(struct image *image, const GElf_Phdr *segment)
{
    const struct section *first = NULL, *last = NULL;
    FOR_EACH_SECTION(section, image)
    {
        const GElf_Shdr *header = &section->header;
        if (!section_is_code(section) || header->sh_addr - segment->p_vaddr >= segment->p_filesz)
            continue;
        if (header->sh_addr - segment->p_vaddr != header->sh_offset - segment->p_offset ||
            section_end(section) > UINT32_MAX || (last && header->sh_addr < section_end(last)))
            return false;
        first = first ? first : section;
        last = section;
    }
    struct plan *head = &image->head;
    if (!first || head->range_count == PLAN_MOST_RANGES)
        return !first;
    struct code_range range = {first->header.sh_addr, section_end(last) - first->header.sh_addr};
    head->ranges[head->range_count++] = range;
    head->code_hash = plan_hash(head->code_hash, first->bytes, range.size);
    image->code_start = MIN(image->code_start, range.address);
    image->code_end = MAX(image->code_end, section_end(last));
    return true;
}

static bool find_code(struct image *image, GError **error)
{
    GElf_Phdr segment;
    image->head.version = PLAN_VERSION;
    image->code_start = UINT64_MAX;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
            continue;
        if (segment.p_flags != (PF_R | PF_X))
            return fail(error, "its code is writable, or cannot be read");
        if (!add_range(image, &segment))
            return fail(error, "its code lies above 4 GiB, or in more than %d segments",
                        PLAN_MOST_RANGES);
    }
    if (!image->head.range_count)
        return fail(error, "it has no section of code");
    FOR_EACH_SECTION(section, image)
    {
        if (section_is_code(section) &&
            (section->header.sh_addr < image->code_start || section_end(section) > image->code_end))
            return fail(error, "it has code outside its segments of code");
    }
    if (image->code_end - image->code_start > MOST_CODE_BYTES)
        return fail(error, "its code spans more than %d MiB", MOST_CODE_BYTES >> 20);
    return true;
}

static bool load(struct image *image, const char *path, GError **error)
{
    image->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (image->descriptor < 0)
        return fail(error, "it cannot be read: %s", g_strerror(errno));
    elf_version(EV_CURRENT);
    image->elf = elf_begin(image->descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (!gelf_getehdr(image->elf, &image->header))
        return fail(error, "it is not an ELF file");
    image->build_id = read_build_id(image->elf);
    if (image->header.e_machine != EM_X86_64 || image->header.e_ident[EI_CLASS] != ELFCLASS64)
        return fail(error, "it is not for x86-64");
    read_sections(image);
    return find_code(image, error);
}

struct image *image_open(const char *path, GError **error)
{
    struct image *image = g_new0(struct image, 1);
    image->sections = g_array_new(FALSE, FALSE, sizeof(struct section));
    if (load(image, path, error))
        return image;
    image_close(image);
    return NULL;
}

void image_relocate(struct image *image)
{
    image_visit_relocations(image, relocate, image);
}

void image_close(struct image *image)
{
    elf_end(image->elf);
    if (image->descriptor >= 0)
        close(image->descriptor);
    g_array_unref(image->sections);
    g_free(image->build_id);
    g_free(image);
}
