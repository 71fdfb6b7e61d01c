/* Why a function is left alone. */
#ifndef PLAN_DOUBTS_H
#define PLAN_DOUBTS_H

enum doubt {
    DOUBT_NONE,
    DOUBT_TOO_SHORT,
    DOUBT_BRANCH_INTO_START,
    DOUBT_LOOP_AT_START,
    DOUBT_CANNOT_MOVE,
    DOUBT_HOLDS_DATA,
    DOUBT_NOT_ONLY_CALLED,
    DOUBT_INSPECTED,
    DOUBT_RUNS_EARLY,
    DOUBT_UNLISTED,
    DOUBT_COUNT,
};

/* Follows a number of functions. */
static inline const char *doubt_text(enum doubt doubt)
{
    static const char *const TEXTS[DOUBT_COUNT] = {
        [DOUBT_TOO_SHORT] = "too short",
        [DOUBT_BRANCH_INTO_START] = "with a branch into the first bytes",
        [DOUBT_LOOP_AT_START] = "starting with a loop",
        [DOUBT_CANNOT_MOVE] = "starting with an instruction that cannot be moved",
        [DOUBT_HOLDS_DATA] = "with data in the code",
        [DOUBT_NOT_ONLY_CALLED] = "not entered as functions are",
        [DOUBT_INSPECTED] = "that V8 inspects",
        [DOUBT_RUNS_EARLY] = "that run before counting can start",
        [DOUBT_UNLISTED] = "with no symbol or unwind data",
    };
    return TEXTS[doubt];
}

#endif
