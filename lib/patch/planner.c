#include "planner.h"

#include "os/environment.h"
#include "os/file.h"
#include "os/fork_gate.h"
#include "os/text.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The planner may have been stopped. It needs seconds for the largest programs. */
enum { PATIENCE_SECONDS = 120 };

/* A copy, since the program may change its environment. Each pattern ends with a NUL. */
static char variable[PATH_MAX];
static const char *patterns;
static uid_t planner_user;
static unsigned harmless_filters;

static unsigned take_field(const char **next)
{
    unsigned number = take_number(next, 10);
    *next += **next == ' ';
    return number;
}

void planner_prepare(void)
{
    const char *value = environment_value(PLANNER_VARIABLE);
    size_t user_at = 2 * (PLANNER_WORD_SIZE + (size_t)1);
    if (!value || strlen(value) <= user_at || strlen(value) >= sizeof variable - 1)
        return;
    memcpy(variable, value, strlen(value) + 1);
    const char *next = variable + user_at;
    planner_user = take_field(&next);
    harmless_filters = take_field(&next);
    patterns = next;
    for (size_t i = patterns - variable; variable[i]; i++)
        if (variable[i] == ',')
            variable[i] = '\0';
}

bool planner_is_present(void)
{
    return patterns != NULL;
}

unsigned planner_harmless_filters(void)
{
    return harmless_filters;
}

const char *planner_patterns(void)
{
    return patterns;
}

/* Other threads may still be printing to a standard descriptor that the program has closed. */
static int open_socket(void)
{
    int first = KERNEL_CALL(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC);
    if (first < 0 || first > STDERR_FILENO)
        return first;
    int moved = KERNEL_CALL(SYS_fcntl, first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    file_close(first);
    return moved;
}

/* Once the planner has gone, anybody could take its name. */
static bool connect_to_planner(int socket)
{
    struct kernel_time patience = {PATIENCE_SECONDS, 0};
    KERNEL_CALL(SYS_setsockopt, socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    KERNEL_CALL(SYS_setsockopt, socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, variable, PLANNER_WORD_SIZE);
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + PLANNER_WORD_SIZE;
    long error;
    while ((error = KERNEL_CALL(SYS_connect, socket, &address, size)) == -EINTR)
        continue;
    struct ucred peer = {0};
    socklen_t peer_size = sizeof peer;
    return !error &&
           !KERNEL_CALL(SYS_getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) &&
           peer.uid == planner_user;
}

/* With SYS_sendto or SYS_recvfrom. */
static bool transfer(long call, int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        long moved = KERNEL_CALL(call, socket, (char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (moved <= 0 && moved != -EINTR)
            return false;
        done += moved > 0 ? moved : 0;
    }
    return true;
}

static bool send_request(int socket, const char *path)
{
    struct plan_request *request = kernel_map(sizeof *request);
    if (!request)
        return false;
    request->version = PLAN_VERSION;
    memcpy(request->secret, variable + PLANNER_WORD_SIZE + 1, PLANNER_WORD_SIZE);
    struct text text = TEXT_IN(request->path);
    text_add(&text, path);
    bool is_sent = transfer(SYS_sendto, socket, request, sizeof *request);
    kernel_unmap(request, sizeof *request);
    return is_sent;
}

static struct plan *receive_plan(int socket)
{
    struct plan head = {0};
    if (!transfer(SYS_recvfrom, socket, &head, sizeof head) || head.version != PLAN_VERSION ||
        head.range_count > PLAN_MOST_RANGES || plan_size(&head) > PLAN_MOST_BYTES)
        return NULL;
    struct plan *plan = kernel_map(plan_size(&head));
    if (!plan)
        return NULL;
    *plan = head;
    if (transfer(SYS_recvfrom, socket, plan + 1, plan_size(&head) - sizeof head))
        return plan;
    kernel_unmap(plan, plan_size(&head));
    return NULL;
}

struct plan *planner_ask(const char *path)
{
    struct plan *plan = NULL;
    fork_gate_begin_descriptors();
    int socket = open_socket();
    if (socket >= 0) {
        if (connect_to_planner(socket) && send_request(socket, path))
            plan = receive_plan(socket);
        file_close(socket);
    }
    fork_gate_end_descriptors();
    return plan;
}
