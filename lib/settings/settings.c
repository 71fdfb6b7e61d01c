#include "settings.h"

#include "events.h"
#include "os/compiler.h"
#include "os/environment.h"
#include "os/loader.h"
#include "os/message.h"
#include "os/text.h"
#include "values.h"

#include <signal.h>

struct settings settings;

static bool parse_start(struct value value, int *start)
{
    bool on;
    if (parse_switch(value, &on))
        *start = on ? START_ON : START_OFF;
    else if (value_is(value, "always"))
        *start = START_ALWAYS;
    else
        return false;
    return true;
}

static bool parse_sampler(struct value value, int *sampler)
{
    static const char *const names[] = {"auto", "perf", "timer", "off", NULL};
    return parse_choice(value, names, sampler);
}

static bool parse_outside(struct value value, int *outside)
{
    static const char *const names[] = {"caller", "drop", NULL};
    return parse_choice(value, names, outside);
}

static bool parse_event(struct value value, int *event)
{
    return parse_choice(value, event_names, event);
}

static bool parse_rate(struct value value, unsigned *rate)
{
    return parse_number(value, 1, 20000, rate);
}

static bool parse_dump_signal(struct value value, int *dump_signal)
{
    int number;
    if (!parse_signal(value, &number) || number == settings.signal)
        return false;
    *dump_signal = number;
    return true;
}

/* The MPI library's own variable comes first: under mpirun, Slurm's numbers the nodes. */
static int read_rank(void)
{
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID",
    };
    unsigned rank;
    for (size_t i = 0; i < LENGTH_OF(variables); i++)
        if (parse_number(value_of(environment_value(variables[i])), 0, INT_MAX, &rank))
            return rank;
    return 0;
}

/* Go preempts by SIGURG, and waits for ever if one has merged with a sample. */
static void leave_sigurg_to_go(void)
{
    enum { GO_BUILD_ID = 4 };
    const unsigned char *unused;
    if (!value_of(environment_value("GMON2_SIGNAL")).length && settings.dump_signal != SIGWINCH &&
        image_note(&executable_image, "Go\0", GO_BUILD_ID, &unused))
        settings.signal = SIGWINCH;
}

static void complain(const char *variable, struct value value, const char *accepted)
{
    char buffer[80];
    struct text shown = TEXT_IN(buffer);
    text_add_span(&shown, value.chars, value.length);
    SAY(variable, "=", buffer, shown.overflowed ? "..." : "", " is not valid; it accepts ",
        accepted);
}

void settings_read(void)
{
    struct value value;
#define SETTING(variable, member, parse, standard, accepted, meaning)                              \
    parse(value_of(standard), &settings.member);                                                   \
    value = value_of(environment_value(variable));                                                 \
    if (value.length && !parse(value, &settings.member))                                           \
        complain(variable, value, accepted);
#include "settings.def"
#undef SETTING
    settings.rank = read_rank();
    leave_sigurg_to_go();
}
