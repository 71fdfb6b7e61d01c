/* Answers the runtime's requests for plans while a program runs. */
#ifndef PLAN_SERVER_H
#define PLAN_SERVER_H

#include "plan/plan.h"

/* A file that a plan was asked for. */
struct served_file {
    char *path, *build_id;
    struct module_plan *plan; /* NULL if it is left alone */
    char *reason;             /* why; NULL for libc and its kin, which are never counted */
    bool was_asked_for;
};

struct plan_server {
    char *name, *secret; /* as in PLANNER_VARIABLE */
    int socket;
    GThread *thread;
    GHashTable *by_identity;
    GPtrArray *files; /* not to be read while it runs */
    uint64_t taps_sent;
};

/* Requests wait from here on. A failure is fatal. */
struct plan_server *plan_server_new(void);

/* Before it starts, so that the program need not wait. */
const struct served_file *plan_server_prepare(struct plan_server *server, const char *path);

void plan_server_start(struct plan_server *server);
void plan_server_stop(struct plan_server *server);

/* The runtime stands on these, so their code is never changed. */
bool is_system_library(const char *path);

#endif
