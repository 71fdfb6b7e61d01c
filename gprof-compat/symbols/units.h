/* A binary's DWARF, by compilation unit. A unit is read when an address in it is first asked for.
 */
#ifndef SYMBOLS_UNITS_H
#define SYMBOLS_UNITS_H

#include <elfutils/libdw.h>

#include "symbols/binary.h"

/* The unit that has the lines of an address, or NULL. */
Dwarf_Die *unit_at(struct binary *binary, uint64_t address);

/* Most functions are children of their unit or of a namespace, and the rest of a unit is large. */
enum search { OUTER_FUNCTIONS, ALL_FUNCTIONS, SEARCH_COUNT };

/* Finds the entry of the function whose own code, or inlined code, is at the address. */
bool function_entry_at(struct binary *binary, uint64_t address, enum search widest,
                       Dwarf_Die *entry);

/* A name from the unit's table of files, joined to the compiler's directory. Interned. */
const char *unit_source_path(Dwarf_Die *unit, const char *name);

#endif
