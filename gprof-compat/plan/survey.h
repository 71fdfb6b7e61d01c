/* What is known of a module's code: its functions, and every way into each byte. */
#ifndef PLAN_SURVEY_H
#define PLAN_SURVEY_H

#include <Zydis/Zydis.h>

#include "plan/doubts.h"
#include "plan/unwind_entries.h"

enum mark {
    MARK_CALLED = 1 << 0,
    MARK_JUMPED_TO = 1 << 1,
    MARK_POINTED_TO = 1 << 2, /* by data, or by an instruction that takes the address */
    MARK_LOOPED_TO = 1 << 3,  /* jumped to from the function that holds it */
    MARK_READ = 1 << 4,       /* as data */
    MARK_INSTRUCTION = 1 << 5,
    MARK_PADDING = 1 << 6, /* never run, and not yet taken */
    MARK_HOOK = 1 << 7,    /* a call of it counts its caller */
    MARKS_OF_USE = MARK_CALLED | MARK_JUMPED_TO | MARK_POINTED_TO | MARK_LOOPED_TO | MARK_READ,
};

/* How a function's last instruction goes on. */
enum ending { ENDS_BY_LEAVING, ENDS_WITH_CALL, ENDS_OPEN };

/* A function, or a part of one that lies apart. */
struct routine {
    uint64_t start, end;
    const char *name; /* NULL if only .eh_frame lists it */
    enum first_frame first_frame;
    enum ending ending;
    enum doubt doubt;
    unsigned flags_read_after; /* by a caller, as soon as it has returned */
    bool is_sized;
    bool is_never_called; /* a cold part, or where the loader or the kernel comes in */
    bool counts_itself;   /* it was built with -pg */
    bool has_indirect_jump, uses_red_zone;
    bool has_unknown_targets; /* it may jump anywhere within itself */
    bool is_planned;
};

/* A slot of the GOT that holds another module's function. */
struct import {
    const char *name;
    uint32_t name_address;
    bool is_hook, has_odd_site;
    bool has_missed_calls; /* that cannot be turned to its exit */
    uint8_t plt_lead;      /* how much of its PLT entry lies before the first site's distance */
    GArray *sites;         /* of uint32_t: the calls and jumps through it, and loads for those */
};

/* mov slot(%rip), holder */
struct import_load {
    struct import *import;
    ZydisRegister holder;
    uint64_t end;
};

struct survey {
    struct image *image;
    ZydisDecoder decoder;
    uint8_t *marks;      /* for each byte from the image's code_start to its code_end */
    GArray *routines;    /* by address, and apart */
    GHashTable *imports; /* by the slot's address */
    GArray *crossings;   /* of struct reference: jumps out of a routine */
    GArray *data_uses;   /* of struct reference: what could be jump tables */
    GArray *loads;       /* of struct import_load */
    GArray *landing_pads;
    bool imports_hook;
};

struct reference {
    struct routine *from;
    uint64_t target;
};

static inline bool is_within_code(const struct survey *survey, uint64_t address)
{
    return address >= survey->image->code_start && address < survey->image->code_end;
}

static inline unsigned marks_at(const struct survey *survey, uint64_t address)
{
    return is_within_code(survey, address) ? survey->marks[address - survey->image->code_start] : 0;
}

static inline void mark(struct survey *survey, uint64_t address, enum mark mark)
{
    if (is_within_code(survey, address))
        survey->marks[address - survey->image->code_start] |= mark;
}

static inline bool routine_holds(const struct routine *routine, uint64_t address)
{
    return address >= routine->start && address < routine->end;
}

/* The first doubt stands. */
static inline void doubt(struct routine *routine, enum doubt doubt)
{
    if (!routine->doubt)
        routine->doubt = doubt;
}

/* The steps, in their order. routines.c: */
void survey_list_routines(struct survey *survey, const GArray *symbols);
struct routine *routine_at(const struct survey *survey, uint64_t address);
bool section_is_plt(const struct section *section);

/* imports.c: */
void survey_list_imports(struct survey *survey, const GArray *symbols);
void import_free(void *import);

/* scan.c, which reads all instructions: */
void survey_scan_code(struct survey *survey, const char *task);
void survey_note_jump(struct survey *survey, struct routine *from, uint64_t target);

/* pointers.c: */
void survey_scan_data(struct survey *survey);

/* entries.c, which finds the doubts about how each routine is entered: */
void survey_judge_entries(struct survey *survey);
/* loads.c: */
void survey_follow_loads(struct survey *survey);

#endif
