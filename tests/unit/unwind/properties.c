/* Seeded properties of each part of the walk. */
#include "encode.h"
#include "os/loader.h"
#include "unwind/unwind.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("unwind");
    TCase *tests = tcase_create("properties");
    loader_prepare();
    unwind_prepare();
    add_reader_tests(tests);
    add_index_tests(tests);
    add_rule_tests(tests);
    add_expression_tests(tests);
    add_cache_tests(tests);
    add_short_stack_tests(tests);
    suite_add_tcase(suite, tests);
    return suite;
}
