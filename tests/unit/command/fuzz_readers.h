#ifndef FUZZ_READERS_H
#define FUZZ_READERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns whether the file was accepted, and aborts on a fault. */
bool read_and_check(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* In place. */
GString *gunzip(GString *packed);

#endif
