#include "module_exports.h"

#include "os/arena.h"
#include "os/symbols.h"

#include <string.h>

enum { MOST_BYTES = 32 << 20 };

struct exported_function {
    uintptr_t start, size;
    const char *name;
    bool is_weak;
};

struct exports {
    size_t count;
    struct exported_function functions[]; /* by address; their names follow them */
};

static struct arena arena;
static size_t bytes_taken;

static bool is_function(const ElfW(Sym) * symbol)
{
    return ELF32_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_size;
}

/* Of aliases, a lookup takes the last. */
static bool comes_before(const struct exported_function *a, const struct exported_function *b)
{
    return a->start != b->start ? a->start < b->start : a->is_weak > b->is_weak;
}

/* A Shell sort, because qsort calls malloc. */
static void sort_functions(struct exported_function *functions, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t i = gap; i < count; i++) {
            struct exported_function moved = functions[i];
            size_t hole = i;
            for (; hole >= gap && comes_before(&moved, &functions[hole - gap]); hole -= gap)
                functions[hole] = functions[hole - gap];
            functions[hole] = moved;
        }
    }
}

void module_keep_exports(struct module *module, const struct image *image)
{
    if (module->exports)
        return;
    struct symbol_table table = image_symbol_table(image);
    const ElfW(Sym) *end = table.symbols + table.count;
    size_t count = 0, size = sizeof(struct exports);
    for (const ElfW(Sym) *symbol = table.symbols; symbol < end; symbol++) {
        if (is_function(symbol)) {
            count++;
            size += sizeof(struct exported_function) + strlen(table.strings + symbol->st_name) + 1;
        }
    }
    struct exports *exports = size <= MOST_BYTES - bytes_taken ? arena_take(&arena, size) : NULL;
    if (!exports)
        return;
    bytes_taken += size;
    exports->count = 0;
    char *names = (char *)&exports->functions[count];
    for (const ElfW(Sym) *symbol = table.symbols; symbol < end; symbol++) {
        if (!is_function(symbol))
            continue;
        const char *name = table.strings + symbol->st_name;
        exports->functions[exports->count++] = (struct exported_function){
            symbol->st_value, symbol->st_size, memcpy(names, name, strlen(name) + 1),
            ELF32_ST_BIND(symbol->st_info) == STB_WEAK};
        names += strlen(name) + 1;
    }
    sort_functions(exports->functions, count);
    module->exports = exports;
}

const char *module_export_at(const struct module *module, uintptr_t address)
{
    if (!module->exports)
        return NULL;
    const struct exported_function *functions = module->exports->functions;
    size_t low = 0, high = module->exports->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (functions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct exported_function *last = low ? &functions[low - 1] : NULL;
    return last && address - last->start < last->size ? last->name : NULL;
}

/* Nothing is freed: another thread may have been changing it. */
void module_exports_after_fork(void)
{
    arena = (struct arena){0};
    bytes_taken = 0;
    executable_module.exports = NULL;
}
