#include "thread_name.h"

#include "os/file.h"
#include "os/fork_gate.h"
#include "os/text.h"

#include <sys/prctl.h>

enum { NAME_SIZE = 16 };

static bool read_name_of_other(pid_t thread_id, char name[NAME_SIZE])
{
    char buffer[48];
    struct text path = TEXT_IN(buffer);
    text_add(&path, "/proc/self/task/");
    text_add_number(&path, thread_id);
    text_add(&path, "/comm");

    fork_gate_begin_descriptors();
    long length = file_read_start(buffer, name, NAME_SIZE);
    fork_gate_end_descriptors();
    if (length > 0)
        name[length - 1] = '\0'; /* the line end */
    return length > 0;
}

void refresh_thread_name(struct recorder *recorder)
{
    char name[NAME_SIZE] = "";
    pid_t thread_id = READ_SHARED(recorder->thread_id);
    if (!wants_details() || !thread_id)
        return;
    if (recorder == this_recorder ? KERNEL_CALL(SYS_prctl, PR_GET_NAME, name) == 0
                                  : read_name_of_other(thread_id, name))
        WRITE_SHARED(recorder->thread_name, label_of_thread(name));
}
