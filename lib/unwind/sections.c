#include "sections.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HEADERS_PER_READ = 16, LONGEST_NAME = 16 };

static const char plt_names[PLT_SECTION_KINDS][LONGEST_NAME] = {
    ".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt",
};

/* Returns the bytes read. The raw pread takes its offset differently on each 32-bit target. */
static size_t read_at(long file, uintptr_t offset, void *buffer, size_t size)
{
    if (syscall(SYS_lseek, file, offset, (long)SEEK_SET) == -1)
        return 0;
    long count = syscall(SYS_read, file, buffer, size);
    return count < 0 ? 0 : count;
}

static bool same_bytes(const void *left, const void *right, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (((const char *)left)[i] != ((const char *)right)[i])
            return false;
    return true;
}

static bool is_named(const char *name, size_t size, const char *wanted)
{
    for (size_t i = 0; i < size && name[i] == wanted[i]; i++)
        if (!name[i])
            return true;
    return false;
}

/* After "ld.so program", /proc/self/exe is the loader. */
static bool is_file_of(long file, const ElfW(Ehdr) * header, const struct dl_phdr_info *image)
{
    ElfW(Phdr) first[2];
    size_t size = (image->dlpi_phnum < 2 ? 1 : 2) * sizeof *first;
    return header->e_phnum == image->dlpi_phnum &&
           read_at(file, header->e_phoff, first, size) == size &&
           same_bytes(first, image->dlpi_phdr, size);
}

static void note_section(long file, uintptr_t names, const ElfW(Shdr) * section, uintptr_t bias,
                         struct executable_sections *sections)
{
    bool is_own_type = section->sh_type == SHT_PROGBITS || section->sh_type >= SHT_LOPROC;
    if (!is_own_type || !(section->sh_flags & SHF_ALLOC))
        return;
    char name[LONGEST_NAME];
    size_t size = read_at(file, names + section->sh_name, name, sizeof name);
    struct address_span span = {bias + section->sh_addr, section->sh_size};
    if (is_named(name, size, ".eh_frame"))
        sections->eh_frame = span;
    for (unsigned kind = 0; kind < PLT_SECTION_KINDS; kind++)
        if (section->sh_flags & SHF_EXECINSTR && is_named(name, size, plt_names[kind]))
            sections->plts[kind] = span;
}

static bool read_sections(long file, const struct dl_phdr_info *image,
                          struct executable_sections *sections)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) names, batch[HEADERS_PER_READ];
    if (read_at(file, 0, &header, sizeof header) != sizeof header ||
        !is_file_of(file, &header, image) || header.e_shstrndx >= header.e_shnum ||
        read_at(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names) !=
            sizeof names)
        return false;
    for (size_t first = 0; first < header.e_shnum; first += HEADERS_PER_READ) {
        size_t size = read_at(file, header.e_shoff + first * sizeof *batch, batch, sizeof batch);
        for (size_t i = 0; i < size / sizeof *batch && first + i < header.e_shnum; i++)
            note_section(file, names.sh_offset, &batch[i], image->dlpi_addr, sections);
    }
    return true;
}

bool executable_sections_read(const char *path, const struct dl_phdr_info *image,
                              struct executable_sections *sections)
{
    long file = syscall(SYS_openat, (long)AT_FDCWD, path, (long)(O_RDONLY | O_CLOEXEC));
    if (file < 0)
        return false;
    bool found = read_sections(file, image, sections);
    syscall(SYS_close, file);
    return found;
}
