/* Pairs the places where functions of one name are defined, as static ones are in several files. */
#ifndef COMPARISON_SITES_H
#define COMPARISON_SITES_H

#include "comparison/pairing.h"

/* All strings are interned. */
struct site {
    const char *module, *file; /* the file may be unknown */
    const char *includer;      /* the compiled file, for a static function of a header */
    GPtrArray *functions;
    struct site *partner;
};

/* Of struct site. The caller frees the array. */
GPtrArray *sites_of(const GPtrArray *functions);

/* Without its folder; NULL if it is not known. */
const char *site_file_name(const struct site *site);

/* Whether one profile stores only names, and so has as one function what the other has as two. */
bool have_summed_namesakes(const GPtrArray *olds, const GPtrArray *news);

/* Sets the partners. The programs' modules are the same one, whatever their names. */
void pair_sites(const GPtrArray *olds, const GPtrArray *news, const char *const programs[2]);

/* Among the sites that stay apart after that. */
bool have_several_files(const GPtrArray *olds, const GPtrArray *news);

#endif
