#include "numbers_file.h"

#include "file.h"
#include "fork_gate.h"
#include "text.h"

bool numbers_file_read(const char *path, uint64_t *numbers, size_t count)
{
    char text[64] = "";
    fork_gate_begin_descriptors();
    file_read_start(path, text, sizeof text - 1);
    fork_gate_end_descriptors();

    const char *next = text;
    for (size_t i = 0; i < count; i++) {
        while (*next == ' ')
            next++;
        const char *start = next;
        numbers[i] = take_number(&next, 10);
        if (next == start)
            return false;
    }
    return true;
}
