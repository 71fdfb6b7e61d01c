#include "tail_calls/code.h"

#include <elf.h>

#include "support/hash.h"
#include "support/intern.h"

/* Each part is made on first use, and lasts until exit. */
struct code {
    struct binary *binary;
    GMappedFile *file;
    GHashTable *exports;     /* symbol: its asymbol, or NULL if it has several versions */
    struct catalog slots;    /* of struct slot */
    struct catalog pointers; /* of uint64_t: the addresses of code that the binary mentions */
};

struct slot {
    uint64_t address;
    const arelent *relocation;
};

static struct code *code_of(struct binary *binary)
{
    static struct catalog known;
    if (!known.values)
        catalog_init(&known);
    return catalog_intern(&known, &binary, sizeof(void *), sizeof(struct code));
}

/* Through a mapping: libbfd would make two system calls for each instruction that is looked at. */
static const uint8_t *contents_of(struct binary *binary, const asection *section)
{
    struct code *code = code_of(binary);
    if (!code->file)
        code->file = g_mapped_file_new(bfd_get_filename(binary->file), FALSE, NULL);
    uint64_t size = code->file ? g_mapped_file_get_length(code->file) : 0;
    uint64_t offset = section->filepos;
    if (!(section->flags & SEC_HAS_CONTENTS) || offset >= size || section->size > size - offset)
        return NULL;
    return (const uint8_t *)g_mapped_file_get_contents(code->file) + offset;
}

const uint8_t *code_at(struct binary *binary, uint64_t address, size_t *size)
{
    const asection *section = code_section_at(binary->file, address);
    const uint8_t *contents = section ? contents_of(binary, section) : NULL;
    if (!contents)
        return NULL;
    *size = section->vma + section->size - address;
    return contents + (address - section->vma);
}

static void find_slots(struct code *code, const asection *got)
{
    catalog_init(&code->slots);
    long size = bfd_get_dynamic_reloc_upper_bound(code->binary->file);
    if (size <= 0)
        return;
    g_autofree arelent **relocations = g_malloc(size);
    long count = bfd_canonicalize_dynamic_reloc(code->binary->file, relocations,
                                                binary_dynamic_symbols(code->binary));
    for (long i = 0; i < count; i++) {
        uint64_t address = relocations[i]->address;
        if (address - got->vma >= got->size)
            continue;
        struct slot *slot = catalog_intern(&code->slots, &address, sizeof address, sizeof *slot);
        slot->relocation = relocations[i];
    }
}

static struct target function_entered_at(struct binary *binary, uint64_t address)
{
    enum { PPC64_LOCAL_ENTRY = 8 };
    const struct function *function = binary_function_at(binary, address);
    if (!function)
        return (struct target){0};
    uint64_t offset = address - function->start;
    if (offset && !(binary->machine == EM_PPC64 && offset == PPC64_LOCAL_ENTRY))
        return (struct target){0};
    if (!g_str_has_suffix(function->symbol, "@plt"))
        return (struct target){.function = is_glue(function) ? NULL : function};
    g_autofree char *import = g_strndup(function->symbol, strcspn(function->symbol, "@"));
    return (struct target){.import = intern(import)};
}

/* A slot elsewhere is a variable, which the program may have changed. */
static struct target target_of_slot(struct binary *binary, uint64_t address)
{
    const asection *got = bfd_get_section_by_name(binary->file, ".got");
    if (binary->machine != EM_X86_64 || !got || address - got->vma >= got->size)
        return (struct target){0};
    struct code *code = code_of(binary);
    if (!code->slots.values)
        find_slots(code, got);
    const struct slot *slot = catalog_find(&code->slots, &address, sizeof address);
    const arelent *relocation = slot && slot->relocation->howto ? slot->relocation : NULL;
    unsigned type = relocation ? relocation->howto->type : R_X86_64_NONE;
    if (type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT)
        return (struct target){.import = intern((*relocation->sym_ptr_ptr)->name)};
    return type == R_X86_64_RELATIVE ? function_entered_at(binary, relocation->addend)
                                     : (struct target){0};
}

struct target target_at(struct binary *binary, uint64_t address)
{
    return code_section_at(binary->file, address) ? function_entered_at(binary, address)
                                                  : target_of_slot(binary, address);
}

/* Every place is tried, since other bytes hardly decode as a call of a function's very start. */
bool find_called(struct binary *binary, uint64_t first, uint64_t last, GArray *targets)
{
    const struct instruction_set *set = instruction_set_of(binary->machine);
    if (!set || first < LONGEST_CALL)
        return true;
    const uint8_t *code = NULL;
    size_t size = 0;
    bool has_unknown = false;
    uint64_t end_of_known = 0;
    for (uint64_t at = first - LONGEST_CALL - first % set->alignment; at < last;
         at += set->alignment) {
        if (code && size > set->alignment) {
            code += set->alignment;
            size -= set->alignment;
        } else {
            code = code_at(binary, at, &size);
        }
        if (!code)
            continue;
        uint8_t room[LONGEST_CALL];
        const uint8_t *bytes = padded_code(code, size, room);
        struct call call = {.address = at};
        bool is_call = set->decode_call(bytes, &call);
        struct target target = is_call ? target_at(binary, call.target) : (struct target){0};
        if (target.function || target.import) {
            end_of_known = call.return_address;
            if (call.return_address >= first && call.return_address <= last)
                g_array_append_val(targets, target);
        } else if (at >= end_of_known) {
            has_unknown |= (is_call && code_section_at(binary->file, call.target)) ||
                           may_call_through_pointer(binary->machine, bytes);
        }
    }
    return has_unknown;
}

static GHashTable *exports_of(struct binary *binary)
{
    struct code *code = code_of(binary);
    if (code->exports)
        return code->exports;
    code->exports = g_hash_table_new(hash_text, g_str_equal);
    for (asymbol **symbol = binary_dynamic_symbols(binary); *symbol; symbol++) {
        char *name = (char *)(*symbol)->name;
        void *other = NULL;
        if (!((*symbol)->section->flags & SEC_CODE))
            continue;
        bool has_twin = g_hash_table_lookup_extended(code->exports, name, NULL, &other) &&
                        (!other || bfd_asymbol_value(other) != bfd_asymbol_value(*symbol));
        g_hash_table_insert(code->exports, name, has_twin ? NULL : *symbol);
    }
    return code->exports;
}

/* Returns whether the binary defines the symbol, even if that does not tell the function. */
static bool find_export(struct binary *binary, const char *name, const struct function **function)
{
    void *found = NULL;
    if (!binary || !g_hash_table_lookup_extended(exports_of(binary), name, NULL, &found))
        return false;
    const asymbol *symbol = found;
    if (symbol && !(symbol->flags & BSF_GNU_INDIRECT_FUNCTION))
        *function = binary_function_at(binary, bfd_asymbol_value(symbol));
    return true;
}

const struct function *target_function(struct symbolizer *symbolizer, struct target target,
                                       struct binary *near)
{
    const struct function *function = target.function;
    if (!target.import || find_export(near, target.import, &function))
        return function;
    CATALOG_EACH(const struct mapping, mapping, &symbolizer->profile->mappings) {
        if (find_export(modules_binary(symbolizer->modules, mapping), target.import, &function))
            return function;
    }
    return NULL;
}

bool is_glue(const struct function *function)
{
    static const char *const PARTS[] = {
        "@plt",        ".plt",      ".long_branch.",  "_veneer",      "Thunk_",
        "_from_thumb", "_from_arm", "__x86_indirect", "__x86_return", "__llvm_retpoline",
        "_dl_runtime_"};
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        if (strstr(function->symbol, PARTS[i]))
            return true;
    }
    /* C++'s thunks, which adjust `this`. */
    return g_str_has_prefix(function->symbol, "_ZT");
}

static void note_pointer(struct code *code, uint64_t address, struct code_extent extent)
{
    if (address >= extent.start && address < extent.end)
        catalog_intern(&code->pointers, &address, sizeof address, sizeof address);
}

/* Relocations and exported symbols are data too. Code has a pointer in a lea, or as a constant. */
static void find_pointers_in(struct code *code, const asection *section, struct code_extent extent)
{
    enum { LEA = 0x8d, ADDRESSING_BITS = 0xc7, RIP_RELATIVE = 0x05, LEA_SIZE = 6 };
    const uint8_t *bytes = contents_of(code->binary, section);
    bool is_code = section->flags & SEC_CODE;
    bool is_fixed = !(code->binary->file->flags & DYNAMIC);
    for (uint64_t at = 0; bytes && at + sizeof at <= section->size; at += is_code ? 1 : 4) {
        if (!is_code || is_fixed)
            note_pointer(code, is_code ? bfd_getl32(bytes + at) : bfd_getl64(bytes + at), extent);
        if (is_code && bytes[at] == LEA && (bytes[at + 1] & ADDRESSING_BITS) == RIP_RELATIVE)
            note_pointer(code, section->vma + at + LEA_SIZE + bfd_getl_signed_32(bytes + at + 2),
                         extent);
    }
}

static void find_pointers(struct code *code)
{
    catalog_init(&code->pointers);
    struct code_extent extent = binary_code_extent(code->binary);
    for (const asection *section = code->binary->file->sections; section; section = section->next) {
        if (section->flags & SEC_ALLOC)
            find_pointers_in(code, section, extent);
    }
}

bool address_may_be_taken(const struct function *function)
{
    struct binary *binary = function->binary;
    if (binary->machine != EM_X86_64 || binary->layout.pointer_size != sizeof(uint64_t))
        return true;
    struct code *code = code_of(binary);
    if (!code->pointers.values)
        find_pointers(code);
    return catalog_find(&code->pointers, &function->start, sizeof function->start);
}

const struct location *location_in(struct symbolizer *symbolizer, struct binary *binary,
                                   uint64_t address)
{
    struct profile *profile = symbolizer->profile;
    if (profile->kind == PROFILE_GMON)
        return profile_location(profile, profile_program(profile), address, NULL);
    const asection *section = code_section_at(binary->file, address);
    CATALOG_EACH(const struct mapping, mapping, &profile->mappings) {
        if (!section || modules_binary(symbolizer->modules, mapping) != binary)
            continue;
        /* A mapping follows the file, or else the addresses of several segments. */
        const uint64_t distances[] = {address - section->vma + section->filepos -
                                          mapping->key.file_offset,
                                      address - binary_address_in_mapping(binary, mapping, 0)};
        for (size_t i = 0; i < G_N_ELEMENTS(distances); i++) {
            if (distances[i] < mapping->limit - mapping->start &&
                binary_address_in_mapping(binary, mapping, distances[i]) == address)
                return profile_location(profile, mapping, mapping->start + distances[i], NULL);
        }
    }
    return NULL;
}
