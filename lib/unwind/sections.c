#include "sections.h"

#include "os/file.h"
#include "os/loader.h"

#include <string.h>

enum { HEADERS_PER_READ = 16, LONGEST_NAME = 16 };

static const char plt_names[PLT_SECTION_KINDS][LONGEST_NAME] = {
    ".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt",
};

/* Returns the bytes read. The raw pread takes its offset differently on each 32-bit target. */
static size_t read_at(long file, uintptr_t offset, void *buffer, size_t size)
{
    if (KERNEL_CALL(SYS_lseek, file, offset, SEEK_SET) != (long)offset)
        return 0;
    long count = KERNEL_CALL(SYS_read, file, buffer, size);
    return count < 0 ? 0 : count;
}

/* After "ld.so program", /proc/self/exe is the loader. */
static bool is_file_of(long file, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) first[2];
    size_t size = (executable_image.segment_count < 2 ? 1 : 2) * sizeof *first;
    return header->e_phnum == executable_image.segment_count &&
           read_at(file, header->e_phoff, first, size) == size &&
           memcmp(first, executable_image.segments, size) == 0;
}

static void note_section(long file, uintptr_t names, const ElfW(Shdr) * section,
                         struct executable_sections *sections)
{
    bool is_own_type = section->sh_type == SHT_PROGBITS || section->sh_type >= SHT_LOPROC;
    if (!is_own_type || !(section->sh_flags & SHF_ALLOC))
        return;
    char name[LONGEST_NAME] = "";
    read_at(file, names + section->sh_name, name, sizeof name - 1);
    struct address_span span = {executable_image.bias + section->sh_addr, section->sh_size};
    if (strcmp(name, ".eh_frame") == 0)
        sections->eh_frame = span;
    for (unsigned kind = 0; kind < PLT_SECTION_KINDS; kind++)
        if (section->sh_flags & SHF_EXECINSTR && strcmp(name, plt_names[kind]) == 0)
            sections->plts[kind] = span;
}

static bool read_sections(long file, struct executable_sections *sections)
{
    ElfW(Ehdr) header = {0};
    ElfW(Shdr) names = {0}, batch[HEADERS_PER_READ] = {0};
    if (read_at(file, 0, &header, sizeof header) != sizeof header || !is_file_of(file, &header) ||
        header.e_shstrndx >= header.e_shnum ||
        read_at(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names) !=
            sizeof names)
        return false;
    for (size_t first = 0; first < header.e_shnum; first += HEADERS_PER_READ) {
        size_t size = read_at(file, header.e_shoff + first * sizeof *batch, batch, sizeof batch);
        for (size_t i = 0; i < size / sizeof *batch && first + i < header.e_shnum; i++)
            note_section(file, names.sh_offset, &batch[i], sections);
    }
    return true;
}

bool executable_sections_read(const char *path, struct executable_sections *sections)
{
    long file = KERNEL_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool found = read_sections(file, sections);
    file_close(file);
    return found;
}
