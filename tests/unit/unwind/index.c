#include "unwind/index.h"
#include "encode.h"
#include "os/loader.h"
#include "unwind/executable.h"
#include "unwind/unwind.h"

enum { MOST_FUNCTIONS = 200, SPACING = 16 };

static struct function {
    uintptr_t code, fde;
} functions[MOST_FUNCTIONS];

/* In order, on both sides of the origin. */
static size_t place_functions(uintptr_t origin)
{
    size_t count = below(MOST_FUNCTIONS + 1);
    uintptr_t code = origin - below(MOST_FUNCTIONS * SPACING / 2);
    for (size_t i = 0; i < count; i++) {
        code += 1 + below(SPACING);
        functions[i] = (struct function){code, origin + (int32_t)any_number()};
    }
    return count;
}

static void expect_a_linear_search(const struct frame_index *index, size_t count)
{
    EXPECT(index->count == count);
    for (size_t i = 0; i < count; i++) {
        uintptr_t code = functions[i].code;
        EXPECT(frame_index_find(&memory, index, code) == functions[i].fde);
        EXPECT(frame_index_find(&memory, index, code - 1) == (i ? functions[i - 1].fde : 0));
    }
    uintptr_t beyond = index->origin + (uintptr_t)MOST_FUNCTIONS * SPACING;
    EXPECT(frame_index_find(&memory, index, beyond) == (count ? functions[count - 1].fde : 0));
}

START_TEST(a_linkers_index_finds_each_function)
{
    for (int round = 0; round < ROUNDS / 10; round++) {
        uintptr_t header = begin_bytes();
        size_t count = place_functions(header);
        for (const char *byte = "\x01\x1b\x03\x3b"; *byte; byte++)
            put(*byte, 1);
        put(any_number(), 4);
        put(count, 4);
        for (size_t i = 0; i < count; i++) {
            put(functions[i].code - header, 4);
            put(functions[i].fde - header, 4);
        }
        struct frame_index index;
        EXPECT(frame_index_open(&memory, header, &index));
        expect_a_linear_search(&index, count);
    }
}
END_TEST

START_TEST(a_built_index_finds_each_function_in_any_order)
{
    for (int round = 0; round < ROUNDS / 10; round++) {
        uintptr_t section = begin_bytes(), cie = 0;
        size_t count = place_functions(section), order[MOST_FUNCTIONS] = {0};
        for (size_t i = 0; i < count; i++) {
            size_t other = below(i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        for (size_t i = 0; i < count; i++) {
            struct function *function = &functions[order[i]];
            if (!cie || !below(10))
                end_record(cie = begin_cie(1, -8));
            if (!below(10)) /* an empty function shares its address with the next */
                end_record(begin_fde(cie, function->code, 0));
            end_record(function->fde = begin_fde(cie, function->code, 1));
        }
        put(0, 8);
        put(0, 4);
        struct frame_index index;
        EXPECT(frame_index_build(section, (uintptr_t)cursor - section, &index));
        expect_a_linear_search(&index, count);
    }
}
END_TEST

START_TEST(function_starts_are_those_of_the_executables_index)
{
    const struct frame_index *index = executable_index_for(executable_image.code_start);
    const struct index_row *rows = (const struct index_row *)index->rows;
    size_t next = 0;
    for (uintptr_t at = executable_image.code_start; at < executable_image.code_end; at++) {
        bool is_start = false;
        for (; next < index->count && index->origin + rows[next].code == at; next++)
            is_start = true;
        EXPECT(unwind_function_starts_at(at) == is_start);
    }
    ck_assert_uint_eq(next, index->count);
    ck_assert(next > 0 || !ARCH_READS_EH_FRAME);
}
END_TEST

void add_index_tests(TCase *tests)
{
    tcase_add_test(tests, a_linkers_index_finds_each_function);
    tcase_add_test(tests, a_built_index_finds_each_function_in_any_order);
    tcase_add_test(tests, function_starts_are_those_of_the_executables_index);
}
