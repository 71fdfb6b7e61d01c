#include "gzip.h"

#define CRC_POLYNOMIAL 0xedb88320

static struct sink plain;
static uint32_t crc_of_byte[256], crc, total_size;

static void put_little_endian(uint32_t value, size_t size)
{
    uint8_t bytes[] = {value, value >> 8, value >> 16, value >> 24};
    sink_put(plain.next, bytes, size);
}

static void put_block(int is_last)
{
    for (size_t i = 0; i < plain.used; i++)
        crc = crc_of_byte[(uint8_t)(crc ^ plain.bytes[i])] ^ crc >> 8;
    total_size += plain.used;
    put_little_endian(is_last, 1);
    put_little_endian(plain.used, 2);
    put_little_endian(~plain.used, 2);
    sink_put(plain.next, plain.bytes, plain.used);
    plain.used = 0;
}

static int drain(struct sink *sink)
{
    put_block(0);
    return sink->next->error;
}

struct sink *gzip_begin(struct sink *out)
{
    static uint8_t buffer[32 << 10];
    enum { DEFLATE = 8, UNIX = 3 };
    static const uint8_t header[] = {0x1f, 0x8b, DEFLATE, 0, 0, 0, 0, 0, 0, UNIX};

    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1 ? CRC_POLYNOMIAL : 0);
        crc_of_byte[byte] = remainder;
    }
    crc = UINT32_MAX;
    total_size = 0;
    sink_put(out, header, sizeof header);
    plain = (struct sink){buffer, 0, sizeof buffer, drain, 0, {.next = out}};
    return &plain;
}

void gzip_end(void)
{
    put_block(1);
    put_little_endian(~crc, 4);
    put_little_endian(total_size, 4);
    sink_fail(plain.next, plain.error);
}
