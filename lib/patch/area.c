#include "area.h"

#include "code.h"
#include "os/compiler.h"
#include "os/kernel.h"
#include "settings/settings.h"

#include <string.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    /* A null pointer with an offset must go on faulting. */
    LOWEST_AREA = 1 << 20,
    /* What the heap above an executable keeps to grow in. */
    HEAP_ROOM = 1 << 30,
    MOST_TRIES = 32,
    /* Stubs that can lie in few places must not use up all areas. */
    AREAS_KEPT_FOR_PACKING = 8,
};

bool areas_are_announced, areas_are_needed, area_was_withheld;

/* For each area, the offset past the stubs that were free to lie anywhere. */
static uint32_t packed_ends[MOST_STUB_AREAS];

static bool is_free(uintptr_t room, size_t size)
{
    for (uintptr_t at = room - room % STUB_GRANULE; at < room + size; at += STUB_GRANULE)
        if (stub_origin_of(at)->address)
            return false;
    return true;
}

static uintptr_t first_place_from(struct places places, uintptr_t address)
{
    return address <= places.first ? places.first
                                   : address + (places.first - address) % places.step;
}

static bool takes_extra_line(uintptr_t room, size_t size)
{
    return (room % CACHE_LINE + size - 1) / CACHE_LINE >
           (room % STUB_GRANULE + size - 1) / CACHE_LINE;
}

static uintptr_t find_in_area(size_t area, struct places places, size_t size)
{
    uintptr_t base = stub_areas[area];
    bool is_packed = places.step == STUB_GRANULE;
    /* Places that are far apart are too few to pass any over. */
    uintptr_t start = base + (places.step < CACHE_LINE * CACHE_LINE ? packed_ends[area] : 0);
    for (uintptr_t room = first_place_from(places, start);
         room <= places.last && room + size <= base + STUB_AREA_SIZE; room += places.step) {
        if (room < base + STUB_AREA_HEADER || (is_packed && takes_extra_line(room, size)) ||
            !is_free(room, size))
            continue;
        if (is_packed)
            packed_ends[area] = room - base;
        return room;
    }
    return 0;
}

uintptr_t area_find_room(struct places places, size_t size)
{
    uintptr_t room = 0;
    for (size_t area = 0; !room && area < stub_area_count; area++)
        room = find_in_area(area, places, size);
    return room;
}

static void enlist(uintptr_t base)
{
    stub_areas[stub_area_count] = base;
    WRITE_SHARED(stub_area_count, stub_area_count + 1);
}

static bool has_place_in(uintptr_t base, struct places places, size_t size)
{
    uintptr_t room = first_place_from(places, base + STUB_AREA_HEADER);
    return room <= places.last && room + size <= base + STUB_AREA_SIZE;
}

static bool add_own_area(struct places places, size_t size)
{
    uintptr_t base = (uintptr_t)own_stub_area;
    if (stub_area_at(base) || !has_place_in(base, places, size) ||
        !code_adopt(base, STUB_AREA_SIZE))
        return false;
    enlist(base);
    return true;
}

static bool add_area_at(uintptr_t base)
{
    if (base < LOWEST_AREA || stub_area_at(base))
        return false;
    long mapped = KERNEL_CALL(SYS_mmap, base, 2 * STUB_AREA_SIZE, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1);
    if (mapped < 0)
        return false;
    /* A kernel before 4.17 takes the place for a hint. */
    if ((uintptr_t)mapped != base || !code_adopt(base, STUB_AREA_SIZE)) {
        kernel_unmap((void *)mapped, 2 * STUB_AREA_SIZE);
        return false;
    }
    memcpy((void *)(base + STUB_AREA_SIZE), stub_area_header, STUB_AREA_HEADER);
    enlist(base);
    return true;
}

/* Tries ever further down from `top`. */
static bool add_area_between(uintptr_t bottom, uintptr_t top, struct places places, size_t size)
{
    uintptr_t unit = places.step > STUB_AREA_SIZE ? places.step : 2 * STUB_AREA_SIZE;
    uintptr_t gap = unit + 2 * STUB_AREA_SIZE;
    for (int tries = 0; tries < MOST_TRIES && bottom + gap <= top; tries++) {
        uintptr_t room = first_place_from(places, top - gap);
        uintptr_t base = room - room % STUB_AREA_SIZE;
        if (has_place_in(base, places, size) && add_area_at(base))
            return true;
        gap += unit * (1 + gap / unit / 4);
    }
    return false;
}

/* Below the code, where nothing grows into it. Only an executable without PIE has too little room
 * there; it gets the far end of its reach. */
static bool add_mapped_area(struct places places, size_t size, uintptr_t near)
{
    bool is_in_own_reach = near - (uintptr_t)own_stub_area + HEAP_ROOM < 2UL * HEAP_ROOM;
    if (!areas_are_announced && !areas_are_needed &&
        (settings.patch != PATCH_ON || is_in_own_reach)) {
        area_was_withheld = true;
        return false;
    }
    return add_area_between(0, near, places, size) ||
           (near < HEAP_ROOM && add_area_between(near + HEAP_ROOM, places.last, places, size));
}

uintptr_t area_make_room(struct places places, size_t size, uintptr_t near)
{
    size_t kept = places.step == STUB_GRANULE ? 0 : AREAS_KEPT_FOR_PACKING;
    if (stub_area_count + kept >= MOST_STUB_AREAS ||
        !(add_own_area(places, size) || add_mapped_area(places, size, near)))
        return 0;
    return find_in_area(stub_area_count - 1, places, size);
}

bool area_store(uintptr_t room, const void *code, size_t size, struct stub_origin origin)
{
    for (uintptr_t at = room - room % STUB_GRANULE; at < room + size; at += STUB_GRANULE)
        *stub_origin_of(at) = origin;
    return code_fill(room, code, size);
}
