/* Regions as the full profile spells them; docs/full-profile.md has the forms. */
#ifndef GMON2_REGION_TEXT_H
#define GMON2_REGION_TEXT_H

#include "os/text.h"
#include "record/durations.h"
#include "record/ledger.h"

/* Enough for either text below. A class takes two numbers of up to 20 digits. */
enum {
    REGION_TEXT_SIZE =
        (REGION_MAX_DEPTH + 2) * (2 * LABEL_MAX_LENGTH + 1) + DURATION_CLASS_COUNT * 2 * 21
};

void add_region_path(struct text *text, const struct label *innermost);

/* Returns false if no run of the ledger's region has ended. For holders of the profile lock. */
bool describe_durations(struct text *text, const struct ledger *ledger,
                        struct thread_labels thread);

#endif
