#include "commands/preload.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "support/messages.h"
#include "support/scratch.h"
#include "symbols/binary.h"

#define RUNTIME_NAME "libgmon2.so.0"

char *find_runtime(void)
{
    static const char *const PLACES[] = {LIBDIR_FROM_BINDIR, "../lib" /* in the build tree */};
    g_autofree char *command = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bindir = command ? g_path_get_dirname(command) : g_strdup(BINDIR);
    for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++) {
        g_autofree char *relative = g_build_filename(PLACES[i], RUNTIME_NAME, NULL);
        g_autofree char *path = g_canonicalize_filename(relative, bindir);
        if (access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    fatal("cannot find " RUNTIME_NAME " in %s; install the runtime under the same prefix",
          g_canonicalize_filename(PLACES[0], bindir));
}

/* LD_PRELOAD has no way to quote its separators. */
static char *preloadable_runtime(void)
{
    static const char SEPARATORS[] = " :";
    g_autofree char *path = find_runtime();
    if (!strpbrk(path, SEPARATORS))
        return g_steal_pointer(&path);
    char *link = scratch_path(RUNTIME_NAME);
    if (strpbrk(link, SEPARATORS) || symlink(path, link) != 0)
        fatal("cannot preload %s, whose path has a space or colon; set TMPDIR to one without",
              path);
    return link;
}

static char **append_to_list(char **environment, const char *name, const char *item)
{
    const char *before = g_environ_getenv(environment, name);
    g_autofree char *list = before && *before ? g_strconcat(before, ":", item, NULL) : NULL;
    return g_environ_setenv(environment, name, list ? list : item, TRUE);
}

char **preload_environment(const struct setting_values *run, const char *directory)
{
    g_autofree char *runtime = preloadable_runtime();
    char **environment = append_to_list(g_get_environ(), "LD_PRELOAD", runtime);
    /* AddressSanitizer otherwise stops a program in which it is not the first library. */
    environment = append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");

    /* The program may have been built without -pg, and then nothing else starts the runtime. */
    if (run->start == START_ON)
        environment = g_environ_setenv(environment, "GMON2_START", "always", TRUE);

    g_autoptr(GString) pattern = g_string_new(directory);
    g_string_replace(pattern, "%", "%%", 0);
    g_string_append(pattern, "/%p-%t.pb");
    environment = g_environ_setenv(environment, "GMON2_PROFILE", pattern->str, TRUE);
    return g_environ_setenv(environment, "GMON2_OUT", "/dev/null", TRUE);
}

static bool gains_privileges(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* The file name of its dynamic loader, which tells the C library and the architecture. */
static char *loader_of(const struct binary *binary)
{
    asection *section = bfd_get_section_by_name(binary->file, ".interp");
    char path[PATH_MAX] = "";
    if (section)
        bfd_get_section_contents(binary->file, section, path, 0, MIN(section->size, PATH_MAX - 1));
    return g_path_get_basename(path);
}

static bool has_other_loader(const struct binary *binary)
{
    const struct binary *own = binary_open("/proc/self/exe", NULL);
    g_autofree char *theirs = loader_of(binary), *ours = own ? loader_of(own) : NULL;
    return own && binary->file->sections && !g_str_equal(theirs, ours);
}

const char *preload_obstacle(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    if (!path)
        return NULL;
    if (gains_privileges(path))
        return "is set-uid, set-gid or has capabilities, so the runtime cannot be preloaded; "
               "profile a copy without those privileges";
    const struct binary *binary = binary_open(path, NULL);
    if (binary && !bfd_get_section_by_name(binary->file, ".interp") && binary->file->sections)
        return "is statically linked, so the runtime cannot be preloaded; link it dynamically, "
               "or with -pg -lgmon2";
    if (binary && has_other_loader(binary))
        return "is for another architecture or C library, so the runtime cannot be preloaded; link "
               "it with -pg and a libgmon2 built for that, and set GMON2_PROFILE";
    return NULL;
}
