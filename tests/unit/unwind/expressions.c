/* Makes up expression trees, and writes them out while working out their values. */
#include "encode.h"
#include "unwind/expression.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): the trees are a few levels deep */

enum { WORD_BITS = 8 * sizeof(uintptr_t), LONGEST = 0x3fff };

static struct frame frame;
static uintptr_t saved_values[ARCH_REGISTER_COUNT];

static uintptr_t put_tree(int depth);

static uintptr_t put_constant(uintptr_t value)
{
    put(0x03, 1);
    put(value, sizeof value);
    return value;
}

static uintptr_t put_leaf(void)
{
    uint64_t value = any_number();
    unsigned number = below(ARCH_REGISTER_COUNT), width = below(4), unused = 64 - (8 << width);
    switch (below(8)) {
    case 0:
        put(0x30 + value % 32, 1);
        return value % 32;
    case 1:
        put(0x08 + 2 * width, 1);
        put(value, 1 << width);
        return value << unused >> unused;
    case 2:
        put(0x09 + 2 * width, 1);
        put(value, 1 << width);
        return (int64_t)(value << unused) >> unused;
    case 3:
        put(0x10, 1);
        put_uleb(value);
        return value;
    case 4:
        put(0x11, 1);
        put_sleb((int64_t)value);
        return value;
    case 5:
        put_constant((uintptr_t)&saved_values[number]);
        put(0x06, 1);
        return saved_values[number];
    case 6:
        put_constant((uintptr_t)&saved_values[number]);
        put(0x94, 1);
        put(1, 1);
        return *(uint8_t *)&saved_values[number];
    default:
        if (number < 32 && below(2)) {
            put(0x70 + number, 1);
        } else {
            put(0x92, 1);
            put_uleb(number);
        }
        put_sleb((int64_t)value);
        return saved_values[number] + value;
    }
}

static uintptr_t put_arithmetic(int depth)
{
    uintptr_t a = put_tree(depth), b = below(4) ? put_tree(depth) : put_constant(below(70));
    intptr_t x = (intptr_t)a, y = (intptr_t)b;
    bool divides = y != 0 && y != -1, shifts = b < WORD_BITS;
    const uintptr_t operations[][2] = {
        {0x1a, a & b},
        {0x1c, a - b},
        {0x1e, a * b},
        {0x21, a | b},
        {0x22, a + b},
        {0x24, shifts ? a << b : 0},
        {0x25, shifts ? a >> b : 0},
        {0x26, shifts ? x >> b : -(x < 0)},
        {0x27, a ^ b},
        {0x29, x == y},
        {0x2a, x >= y},
        {0x2b, x > y},
        {0x2c, x <= y},
        {0x2d, x < y},
        {0x2e, x != y},
        {0x1b, divides ? x / y : 0},
        {0x1d, divides ? a % b : 0},
    };
    const uintptr_t *operation = operations[below(divides ? 17 : 15)];
    put(operation[0], 1);
    return operation[1];
}

static uintptr_t put_unary(int depth)
{
    uintptr_t a = put_tree(depth), addend = any_number();
    const uintptr_t operations[][2] = {
        {0x19, (intptr_t)a < 0 ? -a : a}, {0x1f, -a}, {0x20, ~a}, {0x96, a}, {0x23, a + addend},
    };
    const uintptr_t *operation = operations[below(5)];
    put(operation[0], 1);
    if (operation[0] == 0x23)
        put_uleb(addend);
    return operation[1];
}

/* Rearranges three values, and folds them by subtraction, in which their order shows. */
static uintptr_t put_shuffle(int depth)
{
    static const struct {
        const char *code, *result;
    } shuffles[] = {
        {"\x12", "abcc"},     {"\x13", "ab"},  {"\x14", "abcb"},
        {"\x15\x02", "abca"}, {"\x16", "acb"}, {"\x17", "cab"},
    };
    uintptr_t values[3];
    for (int i = 0; i < 3; i++)
        values[i] = put_tree(i ? 0 : depth);
    size_t choice = below(6), count = strlen(shuffles[choice].result);
    cursor = (uint8_t *)stpcpy((char *)cursor, shuffles[choice].code);
    uintptr_t value = values[shuffles[choice].result[--count] - 'a'];
    while (count--) {
        put(0x1c, 1);
        value = values[shuffles[choice].result[count] - 'a'] - value;
    }
    return value;
}

static uint8_t *begin_jump(uint8_t code)
{
    put(code, 1);
    put(0, 2);
    return cursor;
}

static void end_jump(uint8_t *from)
{
    int16_t distance = cursor - from;
    memcpy(from - sizeof distance, &distance, sizeof distance);
}

static uintptr_t put_choice(int depth)
{
    uintptr_t condition = put_constant(below(3));
    uint8_t *branch = begin_jump(0x28);
    uintptr_t otherwise = put_tree(depth);
    uint8_t *skip = begin_jump(0x2f);
    end_jump(branch);
    uintptr_t then = put_tree(depth);
    end_jump(skip);
    return condition ? then : otherwise;
}

static uintptr_t put_tree(int depth)
{
    uintptr_t (*const nodes[])(int) = {put_arithmetic, put_arithmetic, put_unary, put_shuffle,
                                       put_choice};
    return depth ? nodes[below(5)](depth - 1) : put_leaf();
}

/* NOLINTEND(misc-no-recursion) */

static uintptr_t begin_expression(void)
{
    uintptr_t address = begin_bytes();
    put(0, 2);
    return address;
}

static bool evaluate(uintptr_t address, const uintptr_t *cfa, uintptr_t *result)
{
    uint8_t *length = (uint8_t *)address;
    size_t size = cursor - length - 2;
    EXPECT(size <= LONGEST);
    length[0] = 128 | size;
    length[1] = size / 128;
    return frame_expression_evaluate(&frame, &memory, copy_to_edge(size + 2), cfa, result);
}

static void make_up_frame(void)
{
    frame.known = UINT64_MAX;
    frame.saved = any_number();
    for (unsigned i = 0; i < ARCH_REGISTER_COUNT; i++) {
        saved_values[i] = any_number();
        frame.registers[i] = frame.saved >> i & 1 ? (uintptr_t)&saved_values[i] : saved_values[i];
    }
}

START_TEST(a_tree_has_its_value)
{
    for (int round = 0; round < 5 * ROUNDS; round++) {
        make_up_frame();
        uintptr_t address = begin_expression(), cfa = any_number(), result;
        uintptr_t value = put_tree((int)below(4));
        EXPECT(evaluate(address, NULL, &result) && result == value);
        put(0x1c, 1);
        EXPECT(evaluate(address, &cfa, &result) && result == cfa - value);
    }
}
END_TEST

static bool evaluate_text(const char *code, uintptr_t first, uintptr_t *result)
{
    uintptr_t address = begin_expression();
    cursor = (uint8_t *)stpcpy((char *)cursor, code);
    return evaluate(address, &first, result);
}

START_TEST(faulty_expressions_are_refused)
{
    static const char *const faults[] = {
        "\x30\x1b",                         /* a division by 0 */
        "\x30\x1d",                         /* a remainder by 0 */
        "\x13",                             /* no result */
        "\x22",                             /* too few values */
        "\x12\x17",                         /* too few to rotate */
        "\x15\x01",                         /* too few to pick */
        "\x06",                             /* an unreadable address */
        "\x70\x01",                         /* an unknown register */
        "\x0c\x01",                         /* an operand cut short */
        "\x2f\x7f\x7f",                     /* a jump past the end */
        "\x2f\x80\x80",                     /* a jump before the start */
        "\xff",                             /* an unknown operation */
        "11111111111111111111111111111111", /* too many values */
    };
    uintptr_t result;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        ck_assert_msg(!evaluate_text(faults[i], 8, &result), "fault %zu", i);

    uintptr_t endless = begin_expression();
    put(0x2f, 1);
    put(-3, 2);
    ck_assert(!evaluate(endless, &endless, &result));
}
END_TEST

START_TEST(the_lowest_number_is_divided_without_a_trap)
{
    uintptr_t result;
    ck_assert(evaluate_text("\x09\xff\x1b", INTPTR_MIN, &result));
    ck_assert_uint_eq(result, (uintptr_t)INTPTR_MIN);
}
END_TEST

START_TEST(damaged_expressions_end_within_their_allowance)
{
    int refused = 0;
    for (int round = 0; round < 5 * ROUNDS; round++) {
        make_up_frame();
        uintptr_t address = begin_expression(), result;
        put_tree(3);
        for (int i = 0; i < 2; i++) {
            size_t place = below((uintptr_t)cursor - address);
            ((uint8_t *)address)[place] = below(0x98);
        }
        refused += !evaluate(address, NULL, &result);
        EXPECT(PLENTY_OF_WORK - memory.work_left < 20000);
    }
    ck_assert_int_gt(refused, ROUNDS);
}
END_TEST

void add_expression_tests(TCase *tests)
{
    tcase_add_test(tests, a_tree_has_its_value);
    tcase_add_test(tests, faulty_expressions_are_refused);
    tcase_add_test(tests, the_lowest_number_is_divided_without_a_trap);
    tcase_add_test(tests, damaged_expressions_end_within_their_allowance);
}
