/* What only the executable's section headers tell. They are not loaded, so the file is read. */
#ifndef GMON2_UNWIND_SECTIONS_H
#define GMON2_UNWIND_SECTIONS_H

#include <stdbool.h>
#include <stdint.h>

struct address_span {
    uintptr_t start, size;
};

static inline bool address_span_holds(struct address_span span, uintptr_t address)
{
    return address - span.start < span.size;
}

enum { PLT_SECTION_KINDS = 5 };

struct executable_sections {
    struct address_span eh_frame;
    struct address_span plts[PLT_SECTION_KINDS];
};

/* Fills in the sections that are found. False if the file is not that of the loaded image. */
bool executable_sections_read(const char *path, struct executable_sections *sections);

#endif
