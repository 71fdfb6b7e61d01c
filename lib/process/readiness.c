#include "readiness.h"

#include "sample/sampler.h"
#include "signals/abort_mask.h"
#include "signals/actions.h"

void get_ready_to_record(void)
{
    static bool is_ready;
    if (is_ready)
        return;
    sampling_prepare();
    actions_catch_endings(settings.dump_signal);
    abort_mask_prepare();
    is_ready = true;
}
