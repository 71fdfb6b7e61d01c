#include "symbols/modules.h"

#include "support/intern.h"
#include "support/messages.h"
#include "symbols/matching.h"

struct module {
    const char *name;
    struct binary *binary;
    GError *problem;

    /* Its part in the profile. */
    bool used, has_calls, lacks_stored_symbols;
    uint64_t self;
};

struct modules {
    const struct profile *profile;
    const struct mapping *program;
    GHashTable *binaries_by_path; /* a binary may have several mappings */
    struct module by_mapping[];
};

static struct module *module_of(struct modules *modules, const struct mapping *mapping)
{
    return &modules->by_mapping[catalog_index(mapping)];
}

static void adopt_for_gmon(struct modules *modules, struct binary *binary)
{
    GError *error = NULL;
    if (!gmon_matches_binary(modules->profile, binary, &error))
        fatal("%s", error->message);
    if (!*binary_symbols(binary))
        fatal("%s is stripped, so its functions have no names; give the binary as it was before "
              "stripping, or install its debug file",
              binary->path);
    note_if_newer(modules->profile, binary);
    modules->by_mapping[0] = (struct module){.name = binary->module, .binary = binary};
}

/* Returns the first mapping that the binary stands for. */
static const struct mapping *adopt_for_full_profile(struct modules *modules, struct binary *binary)
{
    const struct mapping *first = NULL, *namesake = NULL;
    CATALOG_EACH(const struct mapping, mapping, &modules->profile->mappings) {
        struct module *module = module_of(modules, mapping);
        if (module->name == binary->module && !namesake)
            namesake = mapping;
        bool is_meant = *binary->build_id || module->name == binary->module;
        if (mapping->key.build_id == binary->build_id && is_meant) {
            module->binary = binary;
            first = first ? first : mapping;
        }
    }
    if (!first && !namesake)
        fatal("%s is not part of this profile; give the binary that was run", binary->path);
    if (!first)
        fatal("%s was rebuilt since the run (its build ID differs); give the binary that was run, "
              "or profile again",
              binary->path);
    if (!*binary->build_id)
        note_if_newer(modules->profile, binary);
    return first;
}

struct modules *modules_new(const struct profile *profile, char *const *programs)
{
    struct modules *modules =
        g_malloc0(sizeof *modules + profile->mappings.values->len * sizeof(struct module));
    modules->profile = profile;
    modules->program = profile_program(profile);
    modules->binaries_by_path = g_hash_table_new(NULL, NULL);
    CATALOG_EACH(const struct mapping, mapping, &profile->mappings) {
        g_autofree char *name = g_path_get_basename(mapping->path);
        module_of(modules, mapping)->name = intern(*mapping->path ? name : "[unknown]");
    }
    for (size_t i = 0; programs && programs[i]; i++) {
        GError *error = NULL;
        struct binary *binary = binary_open(programs[i], &error);
        if (!binary)
            fatal("%s; give the binary that was run", error->message);
        if (profile->kind == PROFILE_GMON) {
            adopt_for_gmon(modules, binary);
            continue;
        }
        const struct mapping *mapping = adopt_for_full_profile(modules, binary);
        if (i == 0)
            modules->program = mapping;
    }
    return modules;
}

const struct mapping *modules_program(const struct modules *modules)
{
    return modules->program;
}

const char *modules_name(const struct modules *modules, const struct mapping *mapping)
{
    return mapping ? modules->by_mapping[catalog_index(mapping)].name : "[unknown]";
}

/* The vDSO, for one, is no file. */
static bool names_a_file(const struct mapping *mapping)
{
    return strchr(mapping->path, '/');
}

struct binary *modules_binary(struct modules *modules, const struct mapping *mapping)
{
    if (!mapping)
        return NULL;
    struct module *module = module_of(modules, mapping);
    if (module->binary || module->problem || !names_a_file(mapping))
        return module->binary;
    struct binary *binary = g_hash_table_lookup(modules->binaries_by_path, mapping->path);
    if (!binary)
        binary = binary_open(mapping->path, &module->problem);
    if (!binary)
        return NULL;
    g_hash_table_insert(modules->binaries_by_path, (char *)mapping->path, binary);
    if (binary->build_id != mapping->key.build_id)
        fail(&module->problem, "%s was rebuilt since the run (its build ID differs)", binary->path);
    else if (!*binary->build_id && binary->changed_s > modules->profile->written_s)
        fail(&module->problem, "%s has no build ID and may have been rebuilt since the run",
             binary->path);
    else
        module->binary = binary;
    return module->binary;
}

uint64_t modules_address(struct modules *modules, const struct location *location)
{
    const struct mapping *mapping = location->key.mapping;
    if (modules->profile->kind == PROFILE_GMON)
        return location->key.address;
    const struct binary *binary = modules_binary(modules, mapping);
    if (!binary)
        return 0;
    return binary_address_of_offset(binary, location->key.address - mapping->start +
                                                mapping->key.file_offset);
}

static void measure_parts(struct modules *modules, const struct tally *tally)
{
    bool is_calls = tally == &modules->profile->calls;
    TALLY_EACH(stack, tally) {
        for (size_t i = 0; i < stack->depth; i++) {
            const struct location *location = stack->frames[i];
            if (!location->key.mapping)
                continue;
            struct module *module = module_of(modules, location->key.mapping);
            module->used = true;
            module->lacks_stored_symbols |= !location->stored_symbol;
            module->has_calls |= is_calls && i == CALLEE;
            module->self += !is_calls && i == 0 ? tally_amount(tally, stack) : 0;
        }
    }
}

static void judge(struct modules *modules, const struct mapping *mapping, enum detail detail)
{
    enum { NOTABLE_SHARE = 20 };
    static const char REMEDY[] = "give the binary that was run with --exe, or profile again";
    const struct module *module = module_of(modules, mapping);
    struct binary *binary = modules_binary(modules, mapping);
    bool is_essential = mapping == modules->program || module->has_calls;
    if (binary) {
        bool is_notable = module->self > modules->profile->samples.total / NOTABLE_SHARE;
        if ((module->has_calls || is_notable) && !*binary_symbols(binary))
            note("%s is stripped, so some functions are shown by address; for their names, "
                 "install its debug file or do not strip it",
                 binary->path);
    } else if (!module->problem) {
        return;
    } else if (!module->lacks_stored_symbols && (detail == DETAIL_FUNCTIONS || !is_essential)) {
        note("%s; using the function names stored in the profile", module->problem->message);
    } else if (is_essential) {
        fatal("%s; %s", module->problem->message, REMEDY);
    } else {
        note("warning: %s, so its functions are shown as one; %s", module->problem->message,
             REMEDY);
    }
}

void modules_require(struct modules *modules, enum detail detail)
{
    if (modules->profile->kind == PROFILE_GMON)
        return;
    measure_parts(modules, &modules->profile->samples);
    measure_parts(modules, &modules->profile->calls);
    CATALOG_EACH(const struct mapping, mapping, &modules->profile->mappings) {
        if (module_of(modules, mapping)->used)
            judge(modules, mapping, detail);
    }
}
