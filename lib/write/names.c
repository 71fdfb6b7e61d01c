#include "names.h"

#include "os/environment.h"
#include "os/hash.h"
#include "os/paths.h"
#include "os/process.h"
#include "run.h"
#include "settings/settings.h"

#include <string.h>
#include <sys/utsname.h>

static char prefix[PATH_MAX], temporary_directory[PATH_MAX], fixed_directory[PATH_MAX];

static void copy_variable(char buffer[PATH_MAX], const char *name, const char *fallback)
{
    const char *value = environment_value(name);
    struct text copy = text_begin(buffer, PATH_MAX);
    text_add(&copy, value ? value : fallback);
}

void names_read_environment(void)
{
    copy_variable(prefix, "GMON_OUT_PREFIX", "");
    copy_variable(temporary_directory, "TMPDIR", "/tmp");
}

static void add_suffix(struct text *path, uint64_t number)
{
    text_add(path, ".");
    text_add_number(path, number);
}

static void add_placeholder(struct text *path, char letter, uint32_t process, uint64_t began)
{
    static struct utsname system;
    switch (letter) {
    case 'p':
        text_add_number(path, process);
        break;
    case 'e':
        text_add(path, base_name(executable_module.path));
        break;
    case 'h':
        KERNEL_CALL(SYS_uname, &system);
        text_add(path, system.nodename);
        break;
    case 'r':
        text_add_number(path, settings.rank);
        break;
    case 't':
        text_add_number(path, began);
        break;
    default:
        text_add(path, "%");
    }
}

static void begin_path(struct text *path, const char *pattern)
{
    if (fixed_directory[0] && pattern[0] != '/') {
        text_add(path, fixed_directory);
        text_add(path, "/");
    }
}

/* Returns whether the path has the process ID in it. */
static bool expand(struct text *path, const char *pattern, uint32_t process, uint64_t began)
{
    begin_path(path, pattern);
    bool has_process = false, has_rank = false;
    for (; *pattern; pattern++) {
        if (*pattern != '%') {
            text_add_span(path, pattern, 1);
            continue;
        }
        add_placeholder(path, *++pattern, process, began);
        has_process |= *pattern == 'p';
        has_rank |= *pattern == 'r';
    }
    /* A device is the same for all. */
    if (after_prefix(path->chars, "/dev/") && !after_prefix(path->chars, "/dev/shm/"))
        return true;
    if (settings.rank && !has_rank && !has_process)
        add_suffix(path, settings.rank);
    return has_process;
}

static bool uses_prefix(void)
{
    return prefix[0] && !settings.out[0];
}

void name_gmon_file(struct text *path)
{
    if (uses_prefix()) {
        begin_path(path, prefix);
        text_add(path, prefix);
        add_suffix(path, owner_process);
    } else {
        expand(path, settings.out[0] ? settings.out : "gmon.out", owner_process, run.process_began);
    }
}

void name_full_profile(struct text *path)
{
    if (!expand(path, settings.profile, owner_process, run.process_began) && run.is_child)
        add_suffix(path, owner_process);
}

void name_full_profile_of_child(struct text *path, uint32_t process, uint64_t began)
{
    if (!expand(path, settings.profile, process, began))
        add_suffix(path, process);
}

bool name_is_chosen(void)
{
    return prefix[0] || settings.out[0];
}

bool name_is_absolute(void)
{
    return (uses_prefix() ? prefix : settings.out)[0] == '/';
}

bool name_is_per_process(void)
{
    for (const char *next = settings.out; *next; next++)
        if (*next == '%' && (*++next == 'p' || *next == 't'))
            return true;
    return uses_prefix();
}

void names_fix_directory(const char *directory)
{
    struct text copy = TEXT_IN(fixed_directory);
    text_add(&copy, directory);
}

static bool name_is_taken(const struct module *library)
{
    for (const struct module *other = executable_module.next; other && other != library;
         other = other->next)
        if (other->has_counts && strcmp(base_name(other->path), base_name(library->path)) == 0)
            return true;
    return false;
}

/* Users give gprof "gmon.out*" or "<prefix>*", which must match the executable's files alone. */
static const char *guard_against_glob(const char *library_name)
{
    const char *stem = uses_prefix() ? base_name(prefix) : "gmon.out";
    /* A dot and the stem follow the library's name, so a longer stem can match as well. */
    const char *rest = after_prefix(stem, library_name);
    if (!after_prefix(library_name, stem) && !(rest && rest[0] == '.'))
        return "";
    return *stem == '_' ? "lib_" : "_";
}

void name_library_file(struct text *path, const char *gmon_path, const struct module *library)
{
    const char *gmon_name = base_name(gmon_path), *library_name = base_name(library->path);
    text_add_directory_of(path, gmon_path);
    text_add(path, guard_against_glob(library_name));
    text_add(path, library_name);
    if (name_is_taken(library)) {
        text_add(path, "-");
        text_add_digits(path, (uint32_t)library->identity, 16, 8);
    }
    text_add(path, ".");
    text_add(path, gmon_name);
}

void name_in_start_directory(struct text *path, const char *wanted)
{
    text_add(path, start_directory[0] ? start_directory : ".");
    text_add(path, "/");
    text_add(path, base_name(wanted));
}

void name_in_temporary_directory(struct text *path, const char *wanted)
{
    /* Unknown to others, yet the same for each of this process's writes. */
    text_add(path, temporary_directory);
    text_add(path, "/gmon2-");
    text_add_digits(path, hash_mix(run.identity, run.process_began), 16, 16);
    text_add(path, "-");
    text_add(path, base_name(wanted));
}
