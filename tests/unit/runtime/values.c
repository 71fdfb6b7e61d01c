#include "settings/values.h"
#include "runner.h"

#include <signal.h>
#include <string.h>

/* Each gives 0 for a value that is refused. */
static unsigned rate_of(const char *typed)
{
    unsigned rate = 0;
    parse_number(value_of(typed), 1, 20000, &rate);
    return rate;
}

static uint64_t nanoseconds_of(const char *typed)
{
    uint64_t nanoseconds = 0;
    parse_seconds(value_of(typed), &nanoseconds);
    return nanoseconds;
}

static int signal_of(const char *typed)
{
    int number = 0;
    parse_signal(value_of(typed), &number);
    return number;
}

START_TEST(numbers)
{
    ck_assert_uint_eq(rate_of(" 20000\r\n"), 20000);
    ck_assert_uint_eq(rate_of("0100"), 100);
    const char *const refused[] = {
        "", "20001", "-1", "1e3", "1,000", "1 0", "18446744073709551617"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        ck_assert_msg(!rate_of(refused[i]), "accepted %s", refused[i]);
}
END_TEST

START_TEST(seconds)
{
    ck_assert_uint_eq(nanoseconds_of("10"), 10000000000);
    ck_assert_uint_eq(nanoseconds_of(".25"), 250000000);
    ck_assert_uint_eq(nanoseconds_of("1.5S "), 1500000000);
    ck_assert_uint_eq(nanoseconds_of("0.0010000000000000009"), 1000000);
    const char *const refused[] = {
        ".", "s", "0.0009", "1,5", "5m", "1000001", "99999999999999999999"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        ck_assert_msg(!nanoseconds_of(refused[i]), "accepted %s", refused[i]);
}
END_TEST

START_TEST(signals)
{
    ck_assert_int_eq(signal_of("SigUsr1"), SIGUSR1);
    ck_assert_int_eq(signal_of("\turg"), SIGURG);
    ck_assert_int_eq(signal_of("15"), SIGTERM);
    ck_assert_int_eq(signal_of("SIGRTMIN+3"), SIGRTMIN + 3);
    ck_assert_int_eq(signal_of("rtmax-1"), SIGRTMAX - 1);
    const char *const refused[] = {"KILL", "9", "SEGV", "32", "65", "RTMIN-1", "RTMIN+99", "SIG"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        ck_assert_msg(!signal_of(refused[i]), "accepted %s", refused[i]);
}
END_TEST

START_TEST(paths)
{
    static char path[PATH_MAX], too_long[PATH_MAX + 1];
    ck_assert(parse_path(value_of(" My Runs/%e.%p.100%%\r"), &path));
    ck_assert(!parse_path(value_of("50%"), &path));
    ck_assert(!parse_path(value_of("%x"), &path));
    memset(too_long, 'a', PATH_MAX);
    ck_assert(!parse_path(value_of(too_long), &path));
    ck_assert_str_eq(path, "My Runs/%e.%p.100%%");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("setting values");
    TCase *tests = tcase_create("all");
    tcase_add_test(tests, numbers);
    tcase_add_test(tests, seconds);
    tcase_add_test(tests, signals);
    tcase_add_test(tests, paths);
    suite_add_tcase(suite, tests);
    return suite;
}
