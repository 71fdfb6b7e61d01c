/* Reads a loaded image's dynamic symbols. Unlike dlsym, this takes no lock, leaves dlerror alone
 * and knows symbol versions on every glibc. */
#ifndef GMON2_SYMBOLS_H
#define GMON2_SYMBOLS_H

#include "loader.h"

/* The image's definition of a name, or NULL. A NULL version asks for the default one. */
const ElfW(Sym) *
    image_definition(const struct image *image, const char *name, const char *version);

/* Whether a library with that file name is among those that the image was linked against. */
bool image_needs(const struct image *image, const char *name);

struct symbol_table {
    const ElfW(Sym) * symbols;
    size_t count;
    const char *strings;
};

/* It has at least all that the image defines. */
struct symbol_table image_symbol_table(const struct image *image);

/* A place where an image keeps the address of something that another image defines. */
struct import {
    const char *name;
    uintptr_t *slot;
    bool is_for_plt; /* such a slot may not be bound yet */
    size_t symbol_index;
};

/* Returns whether this is the one sought, which ends the search. */
typedef bool import_visitor(void *closure, const struct import *import);

bool image_search_imports(const struct image *image, import_visitor *visit, void *closure);

/* The version that the image was linked against, or NULL if it named none. */
const char *import_version(const struct image *image, const struct import *import);

#endif
