#include "outside_view.h"

#include "os/loader.h"
#include "thread_state.h"

#define TEXT_OF(value) #value
#define VALUE_OF(macro) TEXT_OF(macro)

__attribute__((used)) static const struct outside_view outside_view = {
    .first_recorder = &all_recorders,
    .gate = (const void *)&hook_gate,
    .code_start = runtime_code_start,
    .code_end = runtime_code_end,
    .next_recorder = offsetof(struct recorder, next),
    .thread_id = offsetof(struct recorder, thread_id),
    .is_paused = offsetof(struct recorder, is_paused),
    .current_ledger = offsetof(struct recorder, current),
    .last_stack = offsetof(struct thread, sampler.workspace.stack),
    .cpu_times = offsetof(struct recorder, nanoseconds),
    .cpu_time_count = CPU_USE_COUNT,
    .region = offsetof(struct ledger, region),
    .name = offsetof(struct label, name),
    .outer_region = offsetof(struct label, outer),
};

/* clang-format off */
__asm__(".pushsection .note.gmon2-view, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, " VALUE_OF(OUTSIDE_VIEW_NOTE_TYPE) "\n"
        "1: .asciz \"" OUTSIDE_VIEW_NOTE_NAME "\"\n"
        "2: .balign 4\n"
        ".long outside_view - .\n"
        ".popsection");
/* clang-format on */
