/* Numbers as text. Every result is the caller's to free. */
#ifndef REPORTS_FORMAT_H
#define REPORTS_FORMAT_H

#include "model/profile.h"

/* Seconds or a number of events, with the digits that the sampling supports. */
char *format_amount(const struct profile *profile, double amount);
char *format_percent(uint64_t part, uint64_t whole);
char *format_count(uint64_t count);
char *format_calls(uint64_t calls, bool are_unknown);
/* Three digits of an amount of any size, such as "12.3us". */
char *format_with_unit(const struct profile *profile, double amount);
char *format_duration(double nanoseconds);

/* Such as "self s". */
char *amount_heading(const struct profile *profile, const char *name);

#endif
