/* What a short stack keeps of a deep one. */
#include "encode.h"
#include "unwind/short_stack.h"

enum { DEEPEST = 2000, FIRST = 10 };

static uint64_t frames[DEEPEST];
static struct short_stack stack;

static void add_all(size_t depth)
{
    short_stack_clear(&stack, false);
    for (size_t i = 0; i < depth; i++)
        short_stack_add(&stack, frames[i]);
}

static bool were_neighbours(size_t depth, uint64_t callee, uint64_t caller)
{
    for (size_t i = 1; i < depth; i++)
        if (frames[i - 1] == callee && frames[i] == caller)
            return true;
    return callee == STACK_OMITTED || caller == STACK_OMITTED;
}

START_TEST(both_ends_stay_and_no_call_is_made_up)
{
    uint64_t seed = _i;
    size_t depth = 1 + next_random(&seed) % (_i % 4 ? DEEPEST : 2 * STACK_MAX_FRAMES);
    uint64_t sites = 1 + next_random(&seed) % (_i % 3 ? 12 : 400);
    for (size_t i = 0; i < depth; i++)
        frames[i] = FIRST + next_random(&seed) % sites + (_i % 2 ? i / 200 * sites : 0);
    add_all(depth);

    bool is_whole = short_stack_find(&stack, STACK_OMITTED) == stack.depth;
    bool is_right = stack.depth <= STACK_MAX_FRAMES && stack.frames[0] == frames[0] &&
                    stack.frames[stack.depth - 1] == frames[depth - 1];
    for (size_t i = 1; i < stack.depth; i++)
        is_right &= were_neighbours(depth, stack.frames[i - 1], stack.frames[i]);
    for (size_t i = 0; i < depth; i++) {
        is_right &= !is_whole || short_stack_find(&stack, frames[i]) < stack.depth;
        is_right &= depth > STACK_MAX_FRAMES || stack.frames[i] == frames[i];
    }
    ck_assert(is_right);
}
END_TEST

START_TEST(mutual_recursion_takes_one_round)
{
    for (size_t i = 0; i < DEEPEST; i++)
        frames[i] = FIRST + i % _i;
    add_all(DEEPEST);
    ck_assert_uint_lt(stack.depth, 2UL * _i);
}
END_TEST

START_TEST(a_stack_without_recursion_loses_its_middle)
{
    for (size_t i = 0; i < DEEPEST; i++)
        frames[i] = FIRST + i;
    add_all(DEEPEST);
    ck_assert_uint_eq(stack.depth, STACK_MAX_FRAMES);
    ck_assert_uint_eq(stack.frames[63], frames[63]);
    ck_assert_uint_eq(stack.frames[64], STACK_OMITTED);
    ck_assert_uint_eq(stack.frames[65], frames[DEEPEST - 63]);
}
END_TEST

void add_short_stack_tests(TCase *tests)
{
    tcase_add_loop_test(tests, both_ends_stay_and_no_call_is_made_up, 0, 120);
    tcase_add_loop_test(tests, mutual_recursion_takes_one_round, 1, 12);
    tcase_add_test(tests, a_stack_without_recursion_loses_its_middle);
}
