#include "symbols/modules.h"

#include "support/intern.h"
#include "support/messages.h"
#include "symbols/binary_search.h"
#include "symbols/matching.h"
#include "symbols/perf_map.h"

struct module {
    const char *name;
    struct binary *binary;
    GError *problem;

    /* Its part in the profile. */
    bool used, has_calls, has_stored_symbols, lacks_stored_symbols, has_stored_lines;
    uint64_t self;
};

struct modules {
    const struct profile *profile;
    const struct mapping *program;
    struct binary_search *search;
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
    note_if_rebuilt(modules->profile, binary);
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
    }
    CATALOG_EACH(const struct mapping, mapping, &modules->profile->mappings) {
        struct module *module = module_of(modules, mapping);
        /* Different libraries may have one layout. */
        bool is_meant = has_build_id(mapping) || module->name == binary->module ||
                        (*mapping->key.build_id && !namesake);
        if (is_meant && binary_is_build_of(binary, mapping)) {
            module->binary = binary;
            first = first ? first : mapping;
        }
    }
    if (!first && !namesake)
        fatal("%s is not part of this profile; give the binary that was run", binary->path);
    if (!first)
        fatal("%s was rebuilt since the run (its %s differs); give the binary that was run, "
              "or profile again",
              binary->path, has_build_id(namesake) ? "build ID" : "code");
    if (!has_build_id(first))
        note_if_rebuilt(modules->profile, binary);
    return first;
}

struct modules *modules_new(const struct profile *profile, char *const *programs)
{
    struct modules *modules =
        g_malloc0(sizeof *modules + profile->mappings.values->len * sizeof(struct module));
    modules->profile = profile;
    modules->program = profile_program(profile);
    modules->search = binary_search_new(profile);
    CATALOG_EACH(const struct mapping, mapping, &profile->mappings) {
        g_autofree char *name = g_path_get_basename(mapping->path);
        module_of(modules, mapping)->name = is_perf_map(mapping)
                                                ? intern(GENERATED_CODE)
                                                : intern(*mapping->path ? name : "[unknown]");
    }
    bool has_chosen_program = false;
    for (size_t i = 0; programs && programs[i]; i++) {
        if (g_file_test(programs[i], G_FILE_TEST_IS_DIR)) {
            if (profile->kind == PROFILE_GMON)
                fatal("%s is a directory, but a gmon file does not name its program; give the "
                      "binary that was run",
                      programs[i]);
            binary_search_add_directory(modules->search, programs[i]);
            continue;
        }
        GError *error = NULL;
        struct binary *binary = binary_open(programs[i], &error);
        if (!binary)
            fatal("%s; give the binary that was run", error->message);
        if (profile->kind == PROFILE_GMON) {
            adopt_for_gmon(modules, binary);
            continue;
        }
        const struct mapping *mapping = adopt_for_full_profile(modules, binary);
        if (!has_chosen_program)
            modules->program = mapping;
        has_chosen_program = true;
    }
    return modules;
}

void modules_use_copies(struct modules *modules, const char *drop_box)
{
    binary_search_use_copies(modules->search, drop_box);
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
    return strchr(mapping->path, '/') && !is_perf_map(mapping);
}

struct binary *modules_binary(struct modules *modules, const struct mapping *mapping)
{
    if (!mapping)
        return NULL;
    struct module *module = module_of(modules, mapping);
    if (!module->binary && !module->problem && names_a_file(mapping))
        module->binary = binary_search_find(modules->search, mapping, &module->problem);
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
    return binary_address_in_mapping(binary, mapping, location->key.address - mapping->start);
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
            module->has_stored_symbols |= location->stored != NULL;
            module->lacks_stored_symbols |= !location->stored;
            module->has_stored_lines |= stored_has_lines(location->stored);
            module->has_calls |= is_calls && i == CALLEE;
            module->self +=
                tally == &modules->profile->samples && i == 0 ? tally_amount(tally, stack) : 0;
        }
    }
}

/* False if the binary is there, or is not needed for the functions' names. */
static bool warn_of_lost_names(struct modules *modules, const struct mapping *mapping)
{
    const struct module *module = module_of(modules, mapping);
    if (modules_binary(modules, mapping) || !module->problem || !module->lacks_stored_symbols)
        return false;
    note("warning: %s, so %s; give the binary that was run with --exe, or profile again",
         module->problem->message,
         module->has_stored_symbols ? "only some of its functions have names"
                                    : "its functions are shown as one");
    return true;
}

static void judge(struct modules *modules, const struct mapping *mapping, enum detail detail)
{
    enum { NOTABLE_SHARE = 20 };
    const struct module *module = module_of(modules, mapping);
    if (warn_of_lost_names(modules, mapping) || detail == DETAIL_LOSSES)
        return;
    bool is_notable =
        module->has_calls || module->self > modules->profile->samples.total / NOTABLE_SHARE;
    struct binary *binary = module->binary;
    if (binary && is_notable && !module->has_stored_lines && !*binary_symbols(binary) &&
        !bfd_get_section_by_name(binary->file, ".gnu_debugdata"))
        note_once("%s is stripped, so some functions are shown by address; for their names, "
                  "install its debug file or do not strip it",
                  binary->path);
    if (!module->problem || !(is_notable || mapping == modules->program))
        return;
    if (module->has_stored_lines || detail == DETAIL_FUNCTIONS)
        note("%s; using the names stored in the profile", module->problem->message);
    else
        note("warning: %s, and the profile stores its names but no lines; give the binary that was "
             "run with --exe",
             module->problem->message);
}

void modules_require(struct modules *modules, enum detail detail)
{
    if (modules->profile->kind == PROFILE_GMON)
        return;
    measure_parts(modules, &modules->profile->samples);
    measure_parts(modules, &modules->profile->calls);
    measure_parts(modules, &modules->profile->waits);
    CATALOG_EACH(const struct mapping, mapping, &modules->profile->mappings) {
        if (module_of(modules, mapping)->used)
            judge(modules, mapping, detail);
    }
}
