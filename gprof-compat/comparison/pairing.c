/* Functions are grouped three times: by name, by the site where they are defined, and by number. */
#include "comparison/pairing.h"

#include "comparison/sites.h"
#include "comparison/versions.h"
#include "reports/breakdown.h"
#include "reports/choice.h"
#include "support/intern.h"
#include "symbols/lambdas.h"
#include "symbols/names.h"
#include "symbols/system_code.h"

/* The functions that have one name but for their numbers. */
struct family {
    const char *name;
    GPtrArray *functions[2];
};

struct side {
    struct symbolizer *symbolizer;
    GHashTable *rows;     /* by function */
    GHashTable *mappings; /* by module */
    const char *program;  /* its module */
};

struct work {
    struct side sides[2];
    struct pairing pairing;
};

static struct side side_of(struct symbolizer *symbolizer, bool with_inlined)
{
    struct side side = {symbolizer, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                        modules_name(symbolizer->modules, modules_program(symbolizer->modules))};
    const GPtrArray *rows = break_down(
        symbolizer, (struct breakdown_options){BY_FUNCTION, .with_inlined = with_inlined});
    ARRAY_EACH(struct row, row, rows) {
        g_hash_table_insert(side.rows, (void *)row->key.function, row);
    }
    CATALOG_EACH(struct mapping, mapping, &symbolizer->profile->mappings) {
        g_hash_table_insert(side.mappings, (char *)modules_name(symbolizer->modules, mapping),
                            mapping);
    }
    return side;
}

/* NULL if it is not known. */
static const char *build_of(const struct side *side, const char *module)
{
    const struct mapping *mapping = g_hash_table_lookup(side->mappings, module);
    const char *id = mapping ? mapping->key.build_id : NULL;
    if (mapping && side->symbolizer->profile->kind == PROFILE_GMON)
        id = modules_binary(side->symbolizer->modules, mapping)->build_id;
    return id && *id ? id : NULL;
}

static bool is_same_build(const struct work *work, const char *old_module, const char *new_module)
{
    const char *old = build_of(&work->sides[OLD], old_module);
    return old && old == build_of(&work->sides[NEW], new_module);
}

/* An address says nothing about another build. */
static bool is_known_only_by_address(const struct work *work, const struct function *function)
{
    return g_str_has_prefix(function->symbol, function->module) &&
           g_str_has_prefix(function->symbol + strlen(function->module), "+0x") &&
           !is_same_build(work, function->module, function->module);
}

static const char *stable_symbol(const struct work *work, const struct function *function)
{
    g_autofree char *symbol = is_known_only_by_address(work, function)
                                  ? g_strdup_printf("[%s]", function->module)
                                  : function_stable_symbol(function);
    return intern(symbol);
}

static bool is_in_unchanged_system_library(const struct work *work, unsigned side,
                                           const struct function *function)
{
    const struct mapping *mapping =
        g_hash_table_lookup(work->sides[side].mappings, function->module);
    if (!mapping || function->module == work->sides[side].program)
        return false;
    bool is_in_both = g_hash_table_contains(work->sides[!side].mappings, function->module);
    return (*mapping->path == '[' || is_system_path(mapping->path)) &&
           (!is_in_both || is_same_build(work, function->module, function->module));
}

/* The original rather than a clone, under the name that all of them share. */
static const struct function *representative(const struct work *work, const GPtrArray *functions,
                                             const char *unit)
{
    const struct function *best = functions->pdata[0];
    ARRAY_EACH(const struct function, function, functions) {
        if (strlen(function->symbol) < strlen(best->symbol))
            best = function;
    }
    const char *symbol = stable_symbol(work, best);
    if (g_str_equal(symbol, best->symbol) && (best->unit || !unit))
        return best;
    struct function *renamed = g_memdup2(best, sizeof *best);
    renamed->symbol = symbol;
    renamed->unit = best->unit ? best->unit : unit;
    return renamed;
}

/* One array may be empty. A unit is given if the name alone would be another identity's too. */
static void add_identity(struct work *work, GPtrArray *const functions[2], const char *unit)
{
    unsigned named_by = functions[NEW]->len ? NEW : OLD;
    struct identity *identity = g_new(struct identity, 1);
    *identity = (struct identity){
        representative(work, functions[named_by], unit), work->pairing.identities->len,
        is_in_unchanged_system_library(work, named_by, functions[named_by]->pdata[0])};
    g_ptr_array_add(work->pairing.identities, identity);
    for (unsigned side = OLD; side <= NEW; side++) {
        for (guint i = 0; i < functions[side]->len; i++)
            g_hash_table_insert(work->pairing.identity_of[side], functions[side]->pdata[i],
                                identity);
    }
}

/* Inlined lambdas have their lines for numbers. And where no file is known, the number that LTO
 * gives to namesakes is all that tells them apart. */
static const char *version_symbol(const struct work *work, const struct site *site,
                                  const struct function *function)
{
    static const char MARK[] = ".lto_priv.";
    const char *symbol = stable_symbol(work, function);
    if (is_nameless_call_operator(function)) {
        g_autofree char *with_line =
            g_strdup_printf("%s#%u", symbol, function_declaration(function).line);
        return intern(with_line);
    }
    const char *mark = site->file ? NULL : strstr(function->symbol, MARK);
    if (!mark)
        return symbol;
    g_autofree char *numbered = g_strdup_printf(
        "%s%.*s", symbol, (int)(strlen(MARK) + strcspn(mark + strlen(MARK), ".")), mark);
    return intern(numbered);
}

static GPtrArray *versions_at(const struct work *work, unsigned side, const struct site *site)
{
    GPtrArray *versions = g_ptr_array_new();
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    for (guint i = 0; site && i < site->functions->len; i++) {
        struct function *function = site->functions->pdata[i];
        const char *symbol = version_symbol(work, site, function);
        struct version *version = g_hash_table_lookup(by_symbol, symbol);
        if (!version) {
            version = g_memdup2(&(struct version){symbol, .functions = g_ptr_array_new()},
                                sizeof *version);
            g_hash_table_insert(by_symbol, (char *)symbol, version);
            g_ptr_array_add(versions, version);
        }
        const struct row *row = g_hash_table_lookup(work->sides[side].rows, function);
        version->calls += row ? row->calls : 0;
        version->total += row ? row->total : 0;
        g_ptr_array_add(version->functions, function);
    }
    return versions;
}

/* Either site may be NULL. */
static void pair_within(struct work *work, const struct site *old, const struct site *new,
                        bool has_namesakes)
{
    g_autoptr(GPtrArray) olds = versions_at(work, OLD, old);
    g_autoptr(GPtrArray) news = versions_at(work, NEW, new);
    if (old && new)
        pair_versions((GPtrArray *[]){olds, news}, is_same_build(work, old->module, new->module));
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const struct site *named = new ? new : old;
    const char *unit = has_namesakes ? site_file_name(named) : NULL;
    ARRAY_EACH(const struct version, version, news) {
        add_identity(work,
                     (GPtrArray *[]){version->partner ? version->partner->functions : none,
                                     version->functions},
                     unit);
    }
    ARRAY_EACH(const struct version, version, olds) {
        if (!version->partner)
            add_identity(work, (GPtrArray *[]){version->functions, none}, unit);
    }
}

/* Nearly all families are such, and need no debug information. */
static bool is_plain(const struct work *work, const struct family *family)
{
    const char *symbol = NULL;
    for (unsigned side = OLD; side <= NEW; side++) {
        ARRAY_EACH(const struct function, function, family->functions[side]) {
            if (is_known_only_by_address(work, function))
                return true;
            if (family->functions[side]->len > 1 || function->unit ||
                (symbol && !g_str_equal(symbol, function->symbol)))
                return false;
            symbol = function->symbol;
        }
    }
    return true;
}

static void pair_family(struct work *work, const struct family *family)
{
    if (is_plain(work, family)) {
        add_identity(work, family->functions, NULL);
        return;
    }
    g_autoptr(GPtrArray) olds = sites_of(family->functions[OLD]);
    g_autoptr(GPtrArray) news = sites_of(family->functions[NEW]);
    if (have_summed_namesakes(olds, news)) {
        const struct function *any = family->functions[NEW]->pdata[0];
        add_identity(work, family->functions, NULL);
        ((struct identity *)g_hash_table_lookup(work->pairing.identity_of[NEW], any))->function =
            function_without_code(any->module, stable_symbol(work, any));
        return;
    }
    pair_sites(olds, news, (const char *[]){work->sides[OLD].program, work->sides[NEW].program});
    bool has_namesakes = have_several_files(olds, news);
    ARRAY_EACH(const struct site, new, news) {
        pair_within(work, new->partner, new, has_namesakes);
    }
    ARRAY_EACH(const struct site, old, olds) {
        if (!old->partner)
            pair_within(work, old, NULL, has_namesakes);
    }
}

struct pairing pair_functions(struct symbolizer *const symbolizers[2], bool with_inlined)
{
    struct work work = {
        {side_of(symbolizers[OLD], with_inlined), side_of(symbolizers[NEW], with_inlined)},
        {g_ptr_array_new(), {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)}},
    };
    struct catalog families;
    catalog_init(&families);
    for (unsigned side = OLD; side <= NEW; side++) {
        g_autoptr(GPtrArray) functions = functions_of_profile(symbolizers[side], with_inlined);
        ARRAY_EACH(struct function, function, functions) {
            g_autofree char *name = is_known_only_by_address(&work, function)
                                        ? g_strconcat(function->module, "+", NULL)
                                        : function_unnumbered_name(function);
            const char *key = intern(name);
            struct family *family = catalog_intern(&families, &key, sizeof key, sizeof *family);
            for (unsigned each = OLD; each <= NEW && !family->functions[NEW]; each++)
                family->functions[each] = g_ptr_array_new();
            g_ptr_array_add(family->functions[side], function);
        }
    }
    CATALOG_EACH(const struct family, family, &families) {
        pair_family(&work, family);
        g_ptr_array_unref(family->functions[OLD]);
        g_ptr_array_unref(family->functions[NEW]);
    }
    catalog_clear(&families);
    return work.pairing;
}
