/* The catalog, against GLib's hash table. */
#include "support/catalog.h"
#include "runner.h"

#include <stdbool.h>

enum { ROUNDS = 30000, LONGEST_KEY = 20 };

START_TEST(equal_keys_are_one_value_that_never_moves)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct catalog catalog;
    catalog_init(&catalog);
    bool agrees = true;
    for (int round = 0; agrees && round < ROUNDS; round++) {
        char key[LONGEST_KEY + 1] = {0};
        size_t size = g_rand_int_range(random, 0, sizeof key);
        for (size_t i = 0; i < size; i++)
            key[i] = g_rand_boolean(random) ? 'a' : 'b';
        char *value = catalog_intern(&catalog, key, size, sizeof key);
        const char *before = g_hash_table_lookup(known, key);
        agrees = memcmp(value, key, sizeof key) == 0 &&
                 (before ? value == before : catalog_index(value) == g_hash_table_size(known));
        g_hash_table_insert(known, g_strdup(key), value);
    }
    ck_assert(agrees);
    ck_assert_uint_eq(catalog.values->len, g_hash_table_size(known));
    catalog_clear(&catalog);
}

Suite *test_suite(void)
{
    TCase *cases = tcase_create("catalog");
    tcase_add_loop_test(cases, equal_keys_are_one_value_that_never_moves, 0, 3);
    Suite *suite = suite_create("catalog");
    suite_add_tcase(suite, cases);
    return suite;
}
