#include "symbols/debug_files.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/intern.h"

static GString *added_directories;

void debug_files_add_directory(const char *directory)
{
    if (!added_directories)
        added_directories = g_string_new(NULL);
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_string_append_printf(added_directories, ":%s", absolute);
}

/* libdwfl gives no name for a file that it has downloaded. */
static char *path_of(int descriptor)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", descriptor);
    return descriptor >= 0 ? g_file_read_link(link, NULL) : NULL;
}

/* A list in libdwfl's form. It starts with the binary's own directory. */
static GString *directories_to_search(void)
{
    GString *list = g_string_new(":.debug");
    if (added_directories)
        g_string_append(list, added_directories->str);
    const char *setting = g_getenv("GMON2_DEBUG_DIR");
    g_auto(GStrv) directories = g_strsplit(setting ? setting : "", ":", 0);
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *absolute = g_canonicalize_filename(*directory, NULL);
        g_string_append_printf(list, ":%s", absolute);
    }
    return g_string_append(list, ":/usr/lib/debug");
}

/* Whether there is any file where a debuglink may lead. A leading minus turns the checksums off. */
static bool link_leads_somewhere(const char *file, const char *link)
{
    g_autoptr(GString) directories = g_string_prepend_c(directories_to_search(), '-');
    Dwfl_Callbacks callbacks = {.debuginfo_path = &directories->str};
    Dwfl *search = dwfl_begin(&callbacks);
    char *found = NULL;
    int descriptor = dwfl_standard_find_debuginfo(dwfl_report_module(search, "", 0, 1), NULL, "", 0,
                                                  file, link, 0, &found);
    if (descriptor >= 0)
        close(descriptor);
    free(found);
    dwfl_end(search);
    return descriptor >= 0;
}

/* Notes the path in the module's user data. A second call would be for the file that dwz shares. */
static int find_debug_file(Dwfl_Module *module, void **path, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word crc, char **found)
{
    if (*path)
        return -1;
    /* A whole search that fails loads the debuginfod client, which takes longer than most reports.
     */
    const char *servers = g_getenv("DEBUGINFOD_URLS");
    bool may_be_elsewhere = (servers && *servers) || link_leads_somewhere(file, link);
    int descriptor =
        (may_be_elsewhere ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo)(
            module, path, name, base, file, link, crc, found);
    *path = descriptor >= 0 && *found ? g_strdup(*found) : path_of(descriptor);
    return descriptor;
}

static Dwfl *begin_search(void)
{
    static char *directories;
    static const Dwfl_Callbacks CALLBACKS = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = find_debug_file,
                                             .debuginfo_path = &directories};
    g_free(directories);
    directories = g_string_free(directories_to_search(), FALSE);
    return dwfl_begin(&CALLBACKS);
}

static Dwfl_Module *module_of_file(Dwfl *search, const char *path)
{
    Dwfl_Module *module = dwfl_report_elf(search, path, path, -1, 0, true);
    dwfl_report_end(search, NULL, NULL);
    return module;
}

static Dwfl_Module *module_with_build_id(Dwfl *search, const uint8_t *build_id, size_t size)
{
    Dwfl_Module *module = dwfl_report_module(search, "", 0, 1);
    if (module)
        dwfl_module_report_build_id(module, build_id, size, 0);
    dwfl_report_end(search, NULL, NULL);
    return module;
}

/* Returns the path of the debug file, if the search came upon one. */
static char *end_search(Dwfl *search, Dwfl_Module *module)
{
    void **user_data = NULL;
    dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
    char *path = user_data ? *user_data : NULL;
    dwfl_end(search);
    return path;
}

char *debug_file_of(const struct binary *binary)
{
    Dwfl *search = begin_search();
    Dwfl_Module *module = module_of_file(search, binary->path);
    /* Either question starts the search, but the one for symbols decompresses nothing. */
    if (binary_has_own_symbols(binary))
        dwfl_module_getdwarf(module, &(Dwarf_Addr){0});
    else
        dwfl_module_getsymtab(module);
    return end_search(search, module);
}

char *debug_file_with_build_id(const uint8_t *build_id, size_t size)
{
    /* Never ended: libdwfl would close a descriptor that it was not given. */
    Dwfl *search = begin_search();
    void *path = NULL;
    char *found = NULL;
    int descriptor = find_debug_file(module_with_build_id(search, build_id, size), &path, "", 0,
                                     NULL, NULL, 0, &found);
    if (descriptor >= 0)
        close(descriptor);
    free(found);
    return path;
}

char *binary_with_build_id(const char *hex)
{
    g_autoptr(GByteArray) build_id = g_byte_array_new();
    for (; g_ascii_isxdigit(hex[0]) && g_ascii_isxdigit(hex[1]); hex += 2) {
        uint8_t byte = g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);
        g_byte_array_append(build_id, &byte, 1);
    }
    if (*hex || !build_id->len)
        return NULL;
    /* Never ended either. */
    Dwfl_Module *module = module_with_build_id(begin_search(), build_id->data, build_id->len);
    char *found = NULL;
    Elf *elf = NULL;
    int descriptor = module ? dwfl_build_id_find_elf(module, NULL, "", 0, &found, &elf) : -1;
    char *path = path_of(descriptor);
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    free(found);
    return path;
}

GArray *function_symbols_of(const char *path, GStringChunk *names)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct function_symbol));
    Dwfl *search = begin_search();
    Dwfl_Module *module = module_of_file(search, path);
    GElf_Addr bias = 0;
    int count = dwfl_module_getelf(module, &bias) ? dwfl_module_getsymtab(module) : 0;
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF)
            continue;
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        if (type != STT_FUNC && type != STT_GNU_IFUNC)
            continue;
        struct function_symbol function = {
            address - bias, symbol.st_size,
            names ? g_string_chunk_insert(names, name) : intern(name),
            GELF_ST_BIND(symbol.st_info) != STB_LOCAL, type == STT_GNU_IFUNC};
        g_array_append_val(symbols, function);
    }
    g_free(end_search(search, module));
    return symbols;
}
