#include "fuzzer.h"

#include "os/compiler.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/hash.h"
#include "os/loader.h"
#include "os/message.h"
#include "settings/values.h"

#include <stdlib.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REQUEST_PIPE = 198, REPLY_PIPE = 199, MAP_SIZE = 1 << 16 };

/* The form of greeting that every release of AFL++ accepts: "options follow", and the map's size.
 */
#define GREETING(map_size) (UINT32_C(0xc0000001) | ((map_size)-1) << 1)

/* Defined by the runtime that afl-cc links, which then does this job itself. */
extern uint8_t *__afl_area_ptr __attribute__((weak));

uint8_t *fuzzer_map;
static uint32_t map_size = MAP_SIZE;
static THREAD_LOCAL uint32_t last_block;

bool fuzzer_attach(void)
{
    const char *name = environment_value("__AFL_SHM_ID");
    if (!name || &__afl_area_ptr)
        return false;
    unsigned id;
    struct shmid_ds segment;
    void *map = NULL;
    if (!parse_number(value_of(name), 0, INT_MAX, &id) || shmctl(id, IPC_STAT, &segment) != 0 ||
        (intptr_t)(map = shmat(id, NULL, 0)) == -1) {
        SAY("__AFL_SHM_ID=", name, " names no map of AFL++ that can be used; profiling as usual");
        return false;
    }
    while (map_size > segment.shm_segsz)
        map_size /= 2;
    fuzzer_map = map;
    return true;
}

static bool transfer(int call, int pipe, void *word)
{
    long result;
    while ((result = KERNEL_CALL(call, pipe, word, sizeof(uint32_t))) == -EINTR)
        continue;
    return result == sizeof(uint32_t);
}

static bool report_on(pid_t child)
{
    int status;
    if (child < 0 || !transfer(SYS_write, REPLY_PIPE, &child))
        return false;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return false;
    return transfer(SYS_write, REPLY_PIPE, &status);
}

void fuzzer_serve_forks(void)
{
    struct file_status reply;
    uint32_t word = GREETING(map_size);
    if (file_status_of(REPLY_PIPE, &reply) || !S_ISFIFO(reply.mode) ||
        !transfer(SYS_write, REPLY_PIPE, &word))
        return;
    while (transfer(SYS_read, REQUEST_PIPE, &word)) {
        pid_t child = fork();
        if (child == 0) {
            file_close(REQUEST_PIPE);
            file_close(REPLY_PIPE);
            return;
        }
        if (!report_on(child))
            break;
    }
    KERNEL_CALL(SYS_exit_group, EXIT_FAILURE);
}

void fuzzer_count_edge(uintptr_t block)
{
    /* The same in every run, wherever the module is loaded. */
    bool is_in_library = !in_executable(block);
    uintptr_t offset = block - (is_in_library ? library_base_at(block) : executable_image.bias);
    uint32_t number = hash_mix((uint64_t)is_in_library << 32, offset);
    uint8_t *count = &fuzzer_map[(number ^ last_block) & (map_size - 1)];
    /* A count that wrapped to zero would hide the edge. */
    *count += 1 + (*count == UINT8_MAX);
    /* Shifted, so that the way back and a loop on one block are edges of their own. */
    last_block = number >> 1;
}
