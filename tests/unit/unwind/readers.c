#include "encode.h"
#include "unwind/reader.h"

/* Writes a number in a DW_EH_PE format, and returns as much of it as the format holds. */
static uint64_t put_in_format(unsigned format, uint64_t number)
{
    static const uint8_t sizes[] = {sizeof(void *), 0, 2, 4, 8};
    if (format == 0x01)
        put_uleb(number);
    else if (format == 0x09)
        put_sleb((int64_t)number);
    else
        put(number, sizes[format % 8]);
    switch (format) {
    case 0x02:
        return (uint16_t)number;
    case 0x03:
        return (uint32_t)number;
    case 0x0a:
        return (int16_t)number;
    case 0x0b:
        return (int32_t)number;
    default:
        return number;
    }
}

static unsigned any_format(void)
{
    static const uint8_t formats[] = {0x00, 0x01, 0x02, 0x03, 0x04, 0x09, 0x0a, 0x0b, 0x0c};
    return formats[below(sizeof formats)];
}

START_TEST(leb128_reads_back)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct reader reader = reader_at(&memory, begin_bytes());
        uint64_t number = any_number();
        put_uleb(number);
        put_sleb((int64_t)number);
        EXPECT(reader_uleb(&reader) == number);
        EXPECT(reader_sleb(&reader) == (int64_t)number);
        EXPECT(!reader.failed && reader.at == (uintptr_t)cursor);
    }
}
END_TEST

START_TEST(leb128_may_be_padded_but_not_endless)
{
    for (int padding = 0; padding < 20; padding++) {
        struct reader reader = reader_at(&memory, begin_bytes());
        put(0x85, 1);
        for (int i = 0; i < padding; i++)
            put(0x80, 1);
        put(0, 1);
        ck_assert_uint_eq(reader_uleb(&reader), padding <= 8 ? 5 : 0);
        ck_assert_int_eq(reader.failed, padding > 8);
    }
}
END_TEST

START_TEST(pointers_read_back_up_to_the_edge_of_memory)
{
    for (int round = 0; round < ROUNDS; round++) {
        uintptr_t start = begin_bytes();
        unsigned format = any_format();
        bool is_relative = below(2);
        uintptr_t number = put_in_format(format, any_number());
        size_t size = (uintptr_t)cursor - start;
        start = copy_to_edge(size);
        struct reader reader = reader_at(&memory, start);
        EXPECT(reader_pointer(&reader, format | is_relative << 4) == number + is_relative * start);
        EXPECT(!reader.failed && reader.at == start + size);
    }
}
END_TEST

START_TEST(a_number_cut_short_fails_and_so_do_later_reads)
{
    for (int round = 0; round < ROUNDS; round++) {
        uintptr_t start = begin_bytes();
        unsigned format = any_format();
        put_in_format(format, any_number());
        size_t kept = below((uintptr_t)cursor - start);
        cursor = (uint8_t *)start + kept;
        struct reader readers[] = {reader_at(&memory, start),
                                   reader_at(&memory, copy_to_edge(kept))};
        reader_limit(&readers[0], kept);
        for (int i = 0; i < 2; i++) {
            reader_pointer(&readers[i], format);
            EXPECT(readers[i].failed);
            EXPECT(reader_unsigned(&readers[i], 1) == 0 && readers[i].failed);
        }
    }
}
END_TEST

START_TEST(other_pointer_encodings_are_refused)
{
    for (unsigned encoding = 0; encoding < 256; encoding++) {
        struct reader reader = reader_at(&memory, begin_bytes());
        put(0, 8);
        reader_pointer(&reader, encoding);
        bool is_known = encoding < 0x20 && encoding % 8 <= 4 && encoding % 16 != 8;
        ck_assert_int_eq(reader.failed, !is_known);
    }
}
END_TEST

void add_reader_tests(TCase *tests)
{
    tcase_add_test(tests, leb128_reads_back);
    tcase_add_test(tests, leb128_may_be_padded_but_not_endless);
    tcase_add_test(tests, pointers_read_back_up_to_the_edge_of_memory);
    tcase_add_test(tests, a_number_cut_short_fails_and_so_do_later_reads);
    tcase_add_test(tests, other_pointer_encodings_are_refused);
}
