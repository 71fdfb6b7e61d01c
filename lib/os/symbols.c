#include "symbols.h"

#include "text.h"

#include <string.h>

enum { VERSION_IS_HIDDEN = 0x8000, VERSION_INDEX_MASK = 0x7fff };

/* Whether the loader has relocated such an address depends on the tag, the libc and the target. */
static const void *dynamic_table(const struct image *image, int tag)
{
    uintptr_t address = image_dynamic_value(image, tag);
    return (const void *)(address && address < image->bias ? address + image->bias : address);
}

static const void *advance(const void *record, size_t bytes)
{
    return bytes ? (const char *)record + bytes : NULL;
}

static const char *string_at(const struct image *image, size_t offset)
{
    return (const char *)dynamic_table(image, DT_STRTAB) + offset;
}

bool image_needs(const struct image *image, const char *name)
{
    for (const ElfW(Dyn) *item = image_dynamic_section(image); item && item->d_tag != DT_NULL;
         item++)
        if (item->d_tag == DT_NEEDED &&
            strcmp(base_name(string_at(image, item->d_un.d_val)), name) == 0)
            return true;
    return false;
}

static bool has_version(const struct image *image, size_t symbol_index, const char *version)
{
    const ElfW(Half) *versions = dynamic_table(image, DT_VERSYM);
    unsigned own = versions ? versions[symbol_index] : 0;
    if (!version)
        return !(own & VERSION_IS_HIDDEN);
    const ElfW(Verdef) *defined = dynamic_table(image, DT_VERDEF);
    for (; defined; defined = advance(defined, defined->vd_next))
        if (defined->vd_ndx == (own & VERSION_INDEX_MASK)) {
            const ElfW(Verdaux) *first = advance(defined, defined->vd_aux);
            return first && strcmp(string_at(image, first->vda_name), version) == 0;
        }
    return false;
}

/* The symbols from `first` up to `end` include all that have some name. */
struct candidates {
    size_t first, end;
};

static const uint32_t *gnu_hash_buckets(const uint32_t *table)
{
    uint32_t filter_words = table[2];
    return table + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *table);
}

static struct candidates gnu_hash_chain(const uint32_t *table, size_t first)
{
    uint32_t bucket_count = table[0], first_hashed = table[1];
    const uint32_t *chains = gnu_hash_buckets(table) + bucket_count;
    size_t last = first;
    if (!first)
        return (struct candidates){0, 0};
    while (!(chains[last - first_hashed] & 1))
        last++;
    return (struct candidates){first, last + 1};
}

static struct candidates in_gnu_hash_chain(const uint32_t *table, const char *name)
{
    uint32_t hash = 5381, bucket_count = table[0];
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return gnu_hash_chain(table, bucket_count ? gnu_hash_buckets(table)[hash % bucket_count] : 0);
}

static struct candidates candidates_for(const struct image *image, const char *name)
{
    const uint32_t *gnu_hash = dynamic_table(image, DT_GNU_HASH);
    if (gnu_hash)
        return in_gnu_hash_chain(gnu_hash, name);
    /* The older table is rare, so only its count of symbols is used. */
    const Elf_Symndx *hash = dynamic_table(image, DT_HASH);
    return (struct candidates){0, hash ? hash[1] : 0};
}

const ElfW(Sym) * image_definition(const struct image *image, const char *name, const char *version)
{
    const ElfW(Sym) *symbols = dynamic_table(image, DT_SYMTAB);
    const char *strings = dynamic_table(image, DT_STRTAB);
    struct candidates range = candidates_for(image, name);
    for (size_t i = range.first; symbols && strings && i < range.end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(strings + symbols[i].st_name, name) == 0 &&
            has_version(image, i, version))
            return &symbols[i];
    return NULL;
}

/* A GNU hash table has no count, but its last chain ends with the last symbol. */
static size_t symbol_count(const struct image *image)
{
    const uint32_t *gnu_hash = dynamic_table(image, DT_GNU_HASH);
    if (!gnu_hash)
        return candidates_for(image, "").end;
    const uint32_t *buckets = gnu_hash_buckets(gnu_hash);
    size_t last = 0;
    for (size_t i = 0; i < gnu_hash[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    return gnu_hash_chain(gnu_hash, last).end;
}

struct symbol_table image_symbol_table(const struct image *image)
{
    struct symbol_table table = {dynamic_table(image, DT_SYMTAB), 0,
                                 dynamic_table(image, DT_STRTAB)};
    table.count = table.symbols && table.strings ? symbol_count(image) : 0;
    return table;
}

static bool search_relocations(const struct image *image, int table_tag, int size_tag,
                               import_visitor *visit, void *closure)
{
    const ElfW(Sym) *symbols = dynamic_table(image, DT_SYMTAB);
    const char *strings = dynamic_table(image, DT_STRTAB), *table = dynamic_table(image, table_tag);
    bool is_for_plt = table_tag == DT_JMPREL;
    bool has_addends =
        (is_for_plt ? (int)image_dynamic_value(image, DT_PLTREL) : table_tag) == DT_RELA;
    size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    /* The relative relocations, which name no symbol, come first. */
    size_t skipped =
        is_for_plt ? 0 : image_dynamic_value(image, has_addends ? DT_RELACOUNT : DT_RELCOUNT);
    size_t size = table && symbols && strings ? image_dynamic_value(image, size_tag) : 0;
    for (size_t offset = skipped * step; offset < size; offset += step) {
        const ElfW(Rel) *relocation = (const void *)(table + offset);
        size_t index = relocation->r_info >> (sizeof relocation->r_info == 8 ? 32 : 8);
        if (!index || symbols[index].st_shndx != SHN_UNDEF)
            continue;
        struct import import = {strings + symbols[index].st_name,
                                (uintptr_t *)(image->bias + relocation->r_offset), is_for_plt,
                                index};
        if (visit(closure, &import))
            return true;
    }
    return false;
}

bool image_search_imports(const struct image *image, import_visitor *visit, void *closure)
{
    return search_relocations(image, DT_JMPREL, DT_PLTRELSZ, visit, closure) ||
           search_relocations(image, DT_RELA, DT_RELASZ, visit, closure) ||
           search_relocations(image, DT_REL, DT_RELSZ, visit, closure);
}

const char *import_version(const struct image *image, const struct import *import)
{
    const ElfW(Half) *versions = dynamic_table(image, DT_VERSYM);
    const ElfW(Verneed) *file = versions ? dynamic_table(image, DT_VERNEED) : NULL;
    for (; file; file = advance(file, file->vn_next))
        for (const ElfW(Vernaux) *need = advance(file, file->vn_aux); need;
             need = advance(need, need->vna_next))
            if (need->vna_other == (versions[import->symbol_index] & VERSION_INDEX_MASK))
                return string_at(image, need->vna_name);
    return NULL;
}
