#include "plan/server.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "plan/cache.h"
#include "support/messages.h"
#include "support/thread.h"

/* One process that has been stopped must not hold up the others for long. */
enum { PATIENCE_SECONDS = 2 };

bool is_system_library(const char *path)
{
    static const char *const STEMS[] = {
        "libc.so", "libc-2.",     "libpthread", "libdl.so", "libdl-2.", "ld-linux",     "ld-2.",
        "ld-musl", "libgmon2.so", "linux-vdso", "libasan.", "libtsan.", "libclang_rt.",
    };
    g_autofree char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(STEMS); i++)
        if (g_str_has_prefix(name, STEMS[i]))
            return true;
    /* iconv's modules, which libc loads and unloads by itself. */
    return strstr(path, "/gconv/") != NULL;
}

static void make_plan(struct served_file *file, const char *reachable)
{
    g_autoptr(GError) error = NULL;
    struct image *image = image_open(reachable, &error);
    if (image) {
        file->build_id = g_strdup(image->build_id);
        file->plan = module_plan_get(image, reachable, &error);
        image_close(image);
    }
    file->reason = error ? g_strdup(error->message) : NULL;
}

static struct served_file *find_file(struct plan_server *server, const char *path,
                                     const char *reachable)
{
    struct stat status = {0};
    bool exists = stat(reachable, &status) == 0;
    char *identity =
        exists
            ? g_strdup_printf("%ju %ju %jd.%ld", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                              (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec)
            : g_strdup(path);
    struct served_file *file = g_hash_table_lookup(server->by_identity, identity);
    if (!file) {
        file = g_new0(struct served_file, 1);
        file->path = g_strdup(path);
        if (!is_system_library(path))
            make_plan(file, reachable);
        g_ptr_array_add(server->files, file);
    }
    g_hash_table_insert(server->by_identity, identity, file);
    return file;
}

const struct served_file *plan_server_prepare(struct plan_server *server, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return find_file(server, real ? real : path, real ? real : path);
}

/* An executable that has been deleted, or that was never on disk, is still open there. */
static char *deleted_executable(const char *path, pid_t process)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process);
    g_autofree char *target = g_file_read_link(link, NULL);
    g_autofree char *if_deleted = g_strconcat(path, " (deleted)", NULL);
    return g_strcmp0(target, if_deleted) == 0 ? g_steal_pointer(&link) : NULL;
}

/* The process means its own directory and descriptors. */
static char *path_from_here(const char *path, pid_t process)
{
    static const char SELF[] = "/proc/self/";
    if (g_str_has_prefix(path, SELF))
        return g_strdup_printf("/proc/%d/%s", process, path + strlen(SELF));
    if (g_path_is_absolute(path)) {
        char *executable = deleted_executable(path, process);
        return executable ? executable : g_strdup(path);
    }
    g_autofree char *through_proc = g_strdup_printf("/proc/%d/cwd/%s", process, path);
    char *real = realpath(through_proc, NULL);
    return real ? real : g_steal_pointer(&through_proc);
}

static void answer(struct plan_server *server, int client)
{
    const struct timeval patience = {PATIENCE_SECONDS, 0};
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    struct plan_request request;
    struct ucred peer;
    /* Any user can connect, but only the run's processes know the secret. */
    if (recv(client, &request, sizeof request, MSG_WAITALL) != sizeof request ||
        request.version != PLAN_VERSION ||
        memcmp(request.secret, server->secret, sizeof request.secret) != 0 ||
        getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return;
    request.path[sizeof request.path - 1] = '\0';
    g_autofree char *reachable = path_from_here(request.path, peer.pid);
    struct served_file *file =
        find_file(server, g_path_is_absolute(request.path) ? request.path : reachable, reachable);
    file->was_asked_for = true;
    /* With no answer, the runtime notes for itself that the image was not counted. */
    if (!file->plan && file->reason && !file->build_id)
        return;
    const struct plan nothing = {.version = PLAN_VERSION, .leaves_all_out = file->reason != NULL};
    const struct plan *plan = file->plan ? &file->plan->plan : &nothing;
    server->taps_sent += plan->tap_count;
    send(client, plan, plan_size(plan), MSG_NOSIGNAL);
}

static void *serve(void *closure)
{
    struct plan_server *server = closure;
    for (;;) {
        int client = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC);
        if (client < 0 && errno != EINTR && errno != ECONNABORTED)
            break;
        if (client >= 0) {
            answer(server, client);
            close(client);
        }
    }
    shutdown(server->socket, SHUT_RDWR);
    return NULL;
}

struct plan_server *plan_server_new(void)
{
    struct plan_server *server = g_new0(struct plan_server, 1);
    server->name = g_uuid_string_random();
    server->secret = g_uuid_string_random();
    server->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    server->files = g_ptr_array_new();
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, server->name, PLANNER_WORD_SIZE);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + PLANNER_WORD_SIZE;
    server->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(server->socket, (struct sockaddr *)&address, size) != 0 ||
        listen(server->socket, SOMAXCONN) != 0)
        fatal("--calls needs a local socket: %s", g_strerror(errno));
    return server;
}

void plan_server_start(struct plan_server *server)
{
    GError *error = NULL;
    server->thread = start_helper_thread("planner", serve, server, &error);
    if (error)
        fatal("--calls needs a thread: %s; raise 'ulimit -u'", error->message);
}

void plan_server_stop(struct plan_server *server)
{
    shutdown(server->socket, SHUT_RDWR);
    g_thread_join(server->thread);
    close(server->socket);
}
