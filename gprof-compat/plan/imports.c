/* Finds the slots through which calls leave a module, and the ways to the hooks of -pg. */
#include "plan/survey.h"

#include "symbols/debug_files.h"

static bool is_hook_name(const char *name)
{
    static const char *const NAMES[] = {"mcount", "_mcount", "__fentry__",
                                        "__cyg_profile_func_enter", NULL};
    return g_strv_contains(NAMES, name);
}

void import_free(void *import)
{
    g_array_unref(((struct import *)import)->sites);
    g_free(import);
}

static void add_import(void *closure, const Elf64_Rela *relocation)
{
    struct survey *survey = closure;
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT)
        return;
    const char *name = NULL;
    uint64_t address = image_dynamic_name(survey->image, ELF64_R_SYM(relocation->r_info), &name);
    /* The runtime tells libraries apart by who calls __gmon_start__. */
    if (!address || address > UINT32_MAX || g_str_equal(name, "__gmon_start__"))
        return;
    struct import *import = g_new0(struct import, 1);
    import->name = name;
    import->name_address = address;
    import->is_hook = is_hook_name(name);
    import->sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    survey->imports_hook |= import->is_hook;
    g_hash_table_insert(survey->imports, GSIZE_TO_POINTER(relocation->r_offset), import);
}

/* Otherwise, a function with a hook's name is the program's own, and counts nothing. */
static bool holds_runtime(const GArray *symbols)
{
    FOR_EACH_IN(const struct function_symbol, symbol, symbols)
    {
        if (g_str_equal(symbol->name, "__monstartup"))
            return true;
    }
    return false;
}

void survey_list_imports(struct survey *survey, const GArray *symbols)
{
    image_visit_relocations(survey->image, add_import, survey);
    if (!holds_runtime(symbols))
        return;
    FOR_EACH_IN(const struct function_symbol, symbol, symbols)
    {
        if (is_hook_name(symbol->name))
            mark(survey, symbol->address, MARK_HOOK);
    }
}
