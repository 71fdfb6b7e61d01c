#include "reports/format.h"

/* digits / 10^decimals. With printf, numbers would take as long as names. */
static char *format_decimal(bool is_negative, uint64_t digits, int decimals)
{
    char buffer[sizeof "-18446744073709551615."], *end = buffer + sizeof buffer, *at = end;
    for (int place = -decimals; digits || place <= 0; place++, digits /= 10) {
        *--at = (char)('0' + digits % 10);
        if (place == -1)
            *--at = '.';
    }
    if (is_negative)
        *--at = '-';
    return g_strndup(at, end - at);
}

char *format_amount(const struct profile *profile, double amount)
{
    enum { NS_PER_MS = 1000000 };
    double size = ABS(amount);
    if (profile->event)
        return format_decimal(amount < 0, (uint64_t)size, 0);
    bool is_fine = profile->period < NS_PER_MS;
    uint64_t step = is_fine ? NS_PER_MS / 10 : NS_PER_MS;
    return format_decimal(amount < 0, ((uint64_t)size + step / 2) / step, is_fine ? 4 : 3);
}

char *format_percent(uint64_t part, uint64_t whole)
{
    double tenths = whole ? 1000.0 * (double)part / (double)whole : 0;
    return format_decimal(false, (uint64_t)(tenths + 0.5), 1);
}

char *format_count(uint64_t count)
{
    return count ? format_decimal(false, count, 0) : g_strdup("-");
}

char *format_calls(uint64_t calls, bool are_unknown)
{
    return are_unknown ? g_strdup("?") : format_count(calls);
}

static char *three_digits(double amount, bool is_time)
{
    enum { UNIT_STEP = 1000 };
    static const char *const UNITS[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; is_time && unit + 1 < G_N_ELEMENTS(UNITS) && amount >= UNIT_STEP - 0.5; unit++)
        amount /= UNIT_STEP;
    int decimals = amount == 0 ? 0 : (amount < 99.95) + (amount < 9.995);
    return g_strdup_printf("%.*f%s", decimals, amount, is_time && amount != 0 ? UNITS[unit] : "");
}

char *format_with_unit(const struct profile *profile, double amount)
{
    return three_digits(amount, !profile->event);
}

char *format_duration(double nanoseconds)
{
    return three_digits(nanoseconds, true);
}

char *amount_heading(const struct profile *profile, const char *name)
{
    return g_strconcat(name, profile->event ? "" : " s", NULL);
}
