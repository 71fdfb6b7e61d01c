#ifndef SYMBOLS_WIDE_BINS_H
#define SYMBOLS_WIDE_BINS_H

#include "symbols/symbolizer.h"

/* Shares each wide bin of a gmon profile among the code that it covers, by size. A bin of many
 * functions would then look cooler than it is, so with `may_join` it stays whole, as "first..last".
 */
void spread_wide_bins(struct symbolizer *symbolizer, bool may_join);

#endif
