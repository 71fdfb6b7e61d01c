#include "round.h"

#include "patch/area.h"
#include "patch/code.h"
#include "patch/journal.h"
#include "patch/site.h"

/* Other threads see a change whole only if it lies within an aligned word. */
enum { WORD = 8 };

struct change {
    struct branch branch;
    uintptr_t stub;
};

/* This round's, by address. */
static struct change changes[MOST_SITES_IN_ROUND];
static size_t change_count;
static bool is_alone;

void round_begin(void)
{
    change_count = 0;
    /* There may be threads by the time that a change is undone. */
    is_alone = !journal_is_kept() && code_runs_alone();
}

bool round_is_full(void)
{
    return change_count == MOST_SITES_IN_ROUND;
}

bool round_can_change_whole(uintptr_t start, size_t size)
{
    return is_alone || start % WORD + size <= WORD;
}

static struct places places_in_reach(uintptr_t site, uintptr_t example, uintptr_t step)
{
    uintptr_t lowest = site > STUB_REACH ? site - STUB_REACH : 0;
    return (struct places){lowest + (example - lowest) % step, site + STUB_REACH, step};
}

static uintptr_t take_room(const struct stub *stub, struct places places)
{
    uintptr_t room = area_find_room(places, stub->size);
    return room ? room : area_make_room(places, stub->size, stub->site);
}

static size_t bytes_in_first_word(struct branch branch)
{
    return WORD - (branch.end - 4) % WORD;
}

bool round_may_lead_anywhere(struct branch branch)
{
    return bytes_in_first_word(branch) >= 4 || is_alone;
}

/* If the distance straddles two words, the stub goes where the bytes in one can stay as they are.
 */
uintptr_t round_find_room(const struct stub *stub, struct branch branch)
{
    if (round_may_lead_anywhere(branch))
        return take_room(stub, places_in_reach(stub->site, 0, STUB_GRANULE));

    uintptr_t span = (uintptr_t)1 << 8 * bytes_in_first_word(branch);
    uintptr_t start = branch.target - (branch.target - branch.end) % span;
    if ((intptr_t)start + (intptr_t)span > 0) {
        uintptr_t first = (intptr_t)start < 0 ? 0 : start + -start % STUB_GRANULE;
        struct places keeping_high_bytes = {first, start + span - 1, STUB_GRANULE};
        uintptr_t room = area_find_room(keeping_high_bytes, stub->size);
        if (room)
            return room;
    }
    return take_room(stub, places_in_reach(stub->site, branch.target, span));
}

uintptr_t round_find_room_at_granule_end(const struct stub *stub)
{
    return take_room(stub, places_in_reach(stub->site, STUB_GRANULE - 1, STUB_GRANULE));
}

static bool make_change(struct change change)
{
    struct __attribute__((packed)) {
        uint8_t opcode[2];
        int32_t distance;
    } before = {{0xff, 0x15}, (int32_t)(change.branch.target - change.branch.end)},
      after = {{0x67, 0xe8}, (int32_t)(change.stub - change.branch.end)};
    size_t kept = change.branch.becomes_direct ? 0 : sizeof before.opcode;
    size_t size = sizeof before - kept;
    uintptr_t start = change.branch.end - size;
    const char *old_bytes = (char *)&before + kept, *new_bytes = (char *)&after + kept;
    if (change.branch.end + after.distance != change.stub ||
        code_replace(start, old_bytes, new_bytes, size) != CODE_CHANGED)
        return false;
    journal_note(start, old_bytes, new_bytes, size);
    return true;
}

bool round_add(struct stub *stub, struct branch branch)
{
    if (!stub_store(stub))
        return false;
    size_t place = change_count++;
    for (; place && changes[place - 1].branch.end > branch.end; place--)
        changes[place] = changes[place - 1];
    changes[place] = (struct change){branch, stub->address};
    return true;
}

uintptr_t round_coming_target(struct branch branch)
{
    for (size_t i = 0; i < change_count; i++)
        if (changes[i].branch.end == branch.end)
            return changes[i].stub;
    return branch.target;
}

unsigned round_end(void)
{
    unsigned made = 0;
    for (size_t i = 0; i < change_count; i++)
        made += make_change(changes[i]);
    return made;
}
