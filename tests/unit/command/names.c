/* The short and stable forms of functions' names. */
#include "symbols/names.h"
#include "runner.h"

static const struct {
    const char *symbol;
    size_t width;
    const char *expected;
} SHORT_NAMES[] = {
    {"plain.part.0", 5, "plain.part.0"},
    {"_Z1fid", 40, "f(int, double)"},
    {"_Z1fid", 5, "f"},
    {"_Z1fid.cold", 5, "f.cold"},
    {"_Znwm@plt", 5, "operator new@plt"},
    {"_ZNSt6vectorIiSaIiEE9push_backEOi", 40, "std::vector<>::push_back(int&&)"},
    {"_ZN1AIiElsIdEEvT_", 5, "A<>::operator<< <>"},
    {"_ZN1AIiEptEv", 5, "A<>::operator->"},
    {"_ZN1AIiEgtEi", 5, "A<>::operator>"},
    {"_ZN1AIiEC2Ev", 5, "A<>::A"},
    {"_ZN1AcvT_IiEEv", 5, "A::operator int<>"},
    {"_ZZ1fIiEvT_ENKUlvE_clEv", 5, "f<>(int)::{lambda()#1}::operator()"},
    {"_ZN4core3fmt5write17h0123456789abcdefE", 5, "core::fmt::write"},
};

START_TEST(short_names)
{
    g_autofree char *name = function_short_name(function_without_code("", SHORT_NAMES[_i].symbol),
                                                SHORT_NAMES[_i].width);
    ck_assert_str_eq(name, SHORT_NAMES[_i].expected);
}

static const char *const STABLE_SYMBOLS[][2] = {
    {"f.constprop.0.isra.0", "f"}, {"f.part.1.isra.0", "f.part"},        {"f.llvm.123456", "f"},
    {"f.colder", "f.colder"},      {"main._omp_fn.1", "main._omp_fn.1"}, {"f.cold", "f"},
};

START_TEST(stable_symbols)
{
    g_autofree char *symbol =
        function_stable_symbol(function_without_code("", STABLE_SYMBOLS[_i][0]));
    ck_assert_str_eq(symbol, STABLE_SYMBOLS[_i][1]);
}

Suite *test_suite(void)
{
    TCase *cases = tcase_create("names");
    tcase_add_loop_test(cases, short_names, 0, G_N_ELEMENTS(SHORT_NAMES));
    tcase_add_loop_test(cases, stable_symbols, 0, G_N_ELEMENTS(STABLE_SYMBOLS));
    Suite *suite = suite_create("function names");
    suite_add_tcase(suite, cases);
    return suite;
}
