/* A profile in the formats of other tools. Each function returns the contents of a file. */
#ifndef EXPORTS_EXPORTS_H
#define EXPORTS_EXPORTS_H

#include "symbols/symbolizer.h"

struct export_options {
    bool with_inlined;
};

GString *export_gmon(struct symbolizer *symbolizer, const struct export_options *options);
GString *export_callgrind(struct symbolizer *symbolizer, const struct export_options *options);
GString *export_folded(struct symbolizer *symbolizer, const struct export_options *options);
GString *export_lcov(struct symbolizer *symbolizer, const struct export_options *options);

#endif
