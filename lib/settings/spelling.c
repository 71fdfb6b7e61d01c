#include "spelling.h"

#include "os/compiler.h"
#include "os/text.h"
#include "values.h"

#include <string.h>

enum { LONGEST_NAME = 63, MOST_TYPOS = 2, SHORTEST_STEM = 3 };

static const char *const known_names[] = {
#define SETTING(variable, member, parse, default_value, accepted, meaning) variable,
#include "settings.def"
#undef SETTING
    "GMON_OUT_PREFIX", "GMON2_DEBUG_DIR", "GMON2_PLANNER", /* the gmon2 command's */
};

/* The project's benchmarks and tests, and what build systems and environment modules set for any
 * package. Each stands for the name itself, and for those that go on with an underscore. */
static const char *const foreign_names[] = {
    "GMON2_BENCH", "GMON2_TEST", "GMON2_DIR", "GMON2_HOME", "GMON2_ROOT", "GMON2_VERSION",
};

static bool is_in_use(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(known_names); i++)
        if (strcmp(name, known_names[i]) == 0)
            return true;
    for (size_t i = 0; i < LENGTH_OF(foreign_names); i++) {
        const char *rest = after_prefix(name, foreign_names[i]);
        if (rest && (!*rest || *rest == '_'))
            return true;
    }
    return false;
}

/* What follows GMON2_, GMON_ or LIBGMON2_ in a name in upper case; NULL for any other name. */
static const char *stem_of(const char *name)
{
    static const char *const prefixes[] = {"GMON2_", "GMON_", "LIBGMON2_"};
    for (size_t i = 0; i < LENGTH_OF(prefixes); i++)
        if (after_prefix(name, prefixes[i]))
            return after_prefix(name, prefixes[i]);
    return NULL;
}

static unsigned least_of(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* The Levenshtein distance. `typed` has at most LONGEST_NAME letters. */
static unsigned edit_distance(const char *typed, const char *known)
{
    unsigned char row[LONGEST_NAME + 1];
    size_t length = strlen(typed);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *known; known++) {
        unsigned diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            unsigned replaced = diagonal + (typed[i - 1] != *known);
            diagonal = row[i];
            row[i] = least_of(replaced, least_of(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* The known name with the nearest stem, or NULL if none is near. */
static const char *nearest_name(const char *stem, unsigned *distance)
{
    const char *nearest = NULL;
    *distance = UINT_MAX;
    for (size_t i = 0; i < LENGTH_OF(known_names); i++) {
        const char *known = stem_of(known_names[i]);
        unsigned edits = edit_distance(stem, known);
        bool is_near =
            edits <= MOST_TYPOS || after_prefix(stem, known) || after_prefix(known, stem);
        if (is_near && edits < *distance && strlen(stem) >= SHORTEST_STEM) {
            *distance = edits;
            nearest = known_names[i];
        }
    }
    return nearest;
}

void check_spelling(const struct settings_source *source, const char *entry)
{
    char name[LONGEST_NAME + 1], upper[LONGEST_NAME + 1];
    size_t length = 0;
    for (; length < LONGEST_NAME && *entry && *entry != '='; length++, entry++) {
        name[length] = *entry;
        upper[length] = (char)(*entry >= 'a' && *entry <= 'z' ? *entry - 'a' + 'A' : *entry);
    }
    name[length] = upper[length] = '\0';
    const char *stem = stem_of(upper);
    if (!stem || is_in_use(name) || (*entry == '=' && !value_of(entry + 1).length))
        return;

    unsigned distance;
    const char *nearest = nearest_name(stem, &distance);
    /* Other prefixes are not ours to judge, unless the rest is just a setting's name. */
    if (!after_prefix(name, "GMON2_") && distance != 0)
        return;
    if (nearest)
        COMPLAIN(source, name, " is not a setting; did you mean ", nearest, "?");
    else
        COMPLAIN(source, name, " is not a setting; 'man 7 libgmon2' lists them");
}
