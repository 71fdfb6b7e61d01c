/* An x86-64 ELF file as the loader would map it at its link-time addresses. Nothing in plan/ uses
 * libbfd or interned strings, so it can run on a thread of its own. */
#ifndef PLAN_IMAGE_H
#define PLAN_IMAGE_H

#include <gelf.h>
#include <glib.h>

#include "../../lib/patch/plan_layout.h"
#include "support/arrays.h"

struct section {
    const char *name;
    GElf_Shdr header;
    uint8_t *bytes; /* NULL for .bss */
};

struct image {
    int descriptor;
    Elf *elf;
    GElf_Ehdr header;
    char *build_id;   /* in hex; empty if there is none */
    GArray *sections; /* of struct section */
    struct plan head; /* with the ranges of code and their hash */
    uint64_t code_start, code_end;
};

struct image *image_open(const char *path, GError **error);
void image_close(struct image *image);

/* Fills in the pointers in its data, which is a private copy. */
void image_relocate(struct image *image);

#define FOR_EACH_SECTION(each, image) FOR_EACH_IN(const struct section, each, (image)->sections)

static inline bool section_is_code(const struct section *section)
{
    return section->bytes && (section->header.sh_flags & SHF_EXECINSTR) &&
           (section->header.sh_flags & SHF_ALLOC) && section->header.sh_size;
}

static inline uint64_t section_end(const struct section *section)
{
    return section->header.sh_addr + section->header.sh_size;
}

/* Each is NULL if there is none. */
const struct section *image_section_named(const struct image *image, const char *name);
const struct section *image_section_at(const struct image *image, uint64_t address);

/* Gives how many bytes follow in the same section: 0 for an address in none. */
size_t image_bytes_at(const struct image *image, uint64_t address, const uint8_t **bytes);

uint64_t image_file_offset(const struct image *image, uint64_t address);

/* Calls `visit` with each relocation that the loader applies. */
void image_visit_relocations(const struct image *image,
                             void (*visit)(void *closure, const Elf64_Rela *relocation),
                             void *closure);

/* Of uint64_t: where in the file the functions start that it exports under one of these names. */
GArray *image_find_exports(const struct image *image, GHashTable *names);

/* The address of a dynamic symbol's name, and the name; 0 if the file is damaged there. */
uint64_t image_dynamic_name(const struct image *image, size_t symbol, const char **name);

#endif
