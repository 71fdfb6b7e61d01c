#include "window/invitation.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static char *file_name(uint32_t token)
{
    return g_strdup_printf(WINDOW_FILE_PREFIX "%08" PRIx32, token);
}

/* As the target sees it. A link is not followed, as it would lead out of a container's root. */
static int open_place(const struct target *target, const char *place)
{
    const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    struct task_path start = task_path(target_task(target), *place == '.' ? "cwd" : "root");
    g_auto(GStrv) steps = g_strsplit(place, "/", 0);
    int directory = open(start.text, flags);
    for (char **step = steps; *step && directory >= 0; step++) {
        if (!**step)
            continue;
        int outer = directory;
        directory = openat(outer, *step, flags | O_NOFOLLOW);
        close(outer);
    }
    return directory;
}

/* A command that is killed before a process has answered leaves its file behind. */
static void remove_abandoned(int directory)
{
    enum { SECONDS_KEPT = 60 };
    int descriptor = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing)
        return;
    g_autofree char *example = file_name(0);
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (g_str_has_prefix(entry->d_name, WINDOW_FILE_PREFIX) &&
            strlen(entry->d_name) == strlen(example) &&
            fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < time(NULL) - SECONDS_KEPT)
            unlinkat(directory, entry->d_name, 0);
    }
    closedir(listing);
}

static bool make_at(struct invitation *invitation, struct window *window,
                    const struct target *target)
{
    const mode_t private = S_IRUSR | S_IWUSR;
    if (!window->boxes->len)
        remove_abandoned(invitation->directory);
    g_autofree char *name = file_name(invitation->token);
    int file = openat(invitation->directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, private);
    if (file < 0)
        return false;
    if (fchmod(file, private) == 0 && fchown(file, target->user, (gid_t)-1) == 0)
        invitation->box = window_add_box(window, file, target->pid_namespace);
    else
        close(file);
    int cause = errno;
    if (!invitation->box)
        unlinkat(invitation->directory, name, 0);
    errno = cause;
    return invitation->box;
}

bool invitation_make(struct invitation *invitation, struct window *window,
                     const struct target *target)
{
    static const char *const PLACES[] = WINDOW_PLACES;
    int first_cause = 0;
    for (uint32_t place = 0; place < G_N_ELEMENTS(PLACES); place++) {
        uint32_t random = (uint32_t)g_random_int_range(WINDOW_PLACE_MASK + 1, G_MAXINT32);
        *invitation = (struct invitation){.token = (random & ~WINDOW_PLACE_MASK) | place,
                                          .directory = open_place(target, PLACES[place])};
        if (invitation->directory >= 0 && make_at(invitation, window, target))
            return true;
        first_cause = first_cause ? first_cause : errno;
        if (invitation->directory >= 0)
            close(invitation->directory);
    }
    errno = first_cause;
    return false;
}

bool invitation_is_answered(const struct invitation *invitation)
{
    const struct window_box *shared = invitation->box->shared;
    return shared->letters_taken && shared->letters[0].state != LETTER_IS_BLANK;
}

void invitation_withdraw(struct invitation *invitation)
{
    g_autofree char *name = file_name(invitation->token);
    unlinkat(invitation->directory, name, 0);
    close(invitation->directory);
    invitation->box = NULL;
}
