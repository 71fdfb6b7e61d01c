/* What passes between the runtime and the planner in `gmon2 record --calls`. It lasts for one run,
 * so it may change in any release, along with PLAN_VERSION. Addresses are link-time ones. */
#ifndef GMON2_PLAN_LAYOUT_H
#define GMON2_PLAN_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds "NAME SECRET USER FILTERS PATTERNS": the planner's abstract socket, what it wants to hear
 * first, its user ID, how many seccomp filters it has found harmless, and patterns for fnmatch with
 * a comma after each. */
#define PLANNER_VARIABLE "GMON2_PLANNER"

enum {
    PLAN_VERSION = 5,
    PLANNER_WORD_SIZE = 36, /* of the name, and of the secret */
    PLAN_MOST_RANGES = 8,
    PLAN_MOST_BYTES = 1 << 28,

    JUMP_SIZE = 5,
    SHORT_JUMP_SIZE = 2,
    EXIT_SITE_SIZE = 6, /* call or jmp *slot(%rip), or a load of the slot without its prefix */
    EXIT_LOAD_OPCODE = 0x8b,
    EXIT_OPCODE_SIZE = 2,
    NO_SPARE = 0xff,
    MOST_MOVED_BYTES = JUMP_SIZE - 1 + 15,
};

struct plan_request {
    uint32_t version;
    char secret[PLANNER_WORD_SIZE];
    char path[4096];
};

enum move_kind {
    MOVE_PLAIN,
    MOVE_SHORT_BRANCH, /* its last byte is the distance */
    MOVE_SHORT_JUMP,   /* the last that is moved, like a call */
    MOVE_CALL,
};

struct moved_instruction {
    uint8_t size, kind;
    uint8_t distance_at; /* of 32 bits, from the instruction's end; 0 if there is none */
    uint8_t opcode_at;   /* in a call, the byte that tells it from a jump */
};

/* A tap leads through a stub that counts. For a function, a jump takes the place of its first
 * instructions. For an exit, the calls and jumps through one slot of the GOT are turned. */
struct planned_tap {
    uint32_t address;     /* the first byte to replace, or the distance in an exit's first site */
    uint32_t import_name; /* 0 for a function */
    uint8_t kept;         /* bytes before that, of the function or of a PLT entry that only jumps */
    uint8_t skipped;      /* no-ops from there on, which need not be moved */
    uint8_t spare;        /* the number of a register below r8 whose value nobody wants */
    uint8_t instruction_count;
    bool falls_through;
    bool hops; /* there is only room for a short jump, to one in the padding nearby */
    int8_t hop_distance;
    struct moved_instruction instructions[JUMP_SIZE];
};

struct planned_site {
    uint32_t address, tap; /* the index of an exit */
};

struct code_range {
    uint32_t address, size;
};

/* A function that is not counted. */
struct left_out {
    uint32_t file_offset, doubt;
};

/* It is followed by the taps, by address, then the sites, then the functions left out. With no tap,
 * the code stays as it is. */
struct plan {
    uint32_t version, tap_count, site_count, range_count;
    uint32_t left_out_count, leaves_all_out;
    uint64_t code_hash; /* of the ranges, in turn */
    struct code_range ranges[PLAN_MOST_RANGES];
};

static inline uint64_t plan_size(const struct plan *plan)
{
    return sizeof *plan + (uint64_t)plan->tap_count * sizeof(struct planned_tap) +
           (uint64_t)plan->site_count * sizeof(struct planned_site) +
           (uint64_t)plan->left_out_count * sizeof(struct left_out);
}

static inline const struct planned_tap *plan_taps(const struct plan *plan)
{
    return (const void *)(plan + 1);
}

static inline const struct planned_site *plan_sites(const struct plan *plan)
{
    return (const void *)(plan_taps(plan) + plan->tap_count);
}

static inline const struct left_out *plan_left_out(const struct plan *plan)
{
    return (const void *)(plan_sites(plan) + plan->site_count);
}

/* Each step can be undone, so a change within one word always shows. */
static inline uint64_t plan_hash(uint64_t hash, const uint8_t *bytes, size_t size)
{
    while (size) {
        uint64_t word = *bytes;
        size_t taken = size < sizeof word ? 1 : sizeof word;
        if (taken == sizeof word)
            __builtin_memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
        bytes += taken;
        size -= taken;
    }
    return hash;
}

#endif
