#include "gprof/line_table.h"

#include "writers/writers.h"

/* From the DWARF standard, version 2. */
enum {
    DWARF_VERSION = 2,
    TAG_COMPILE_UNIT = 0x11,
    TAG_SUBPROGRAM = 0x2e,
    AT_STMT_LIST = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LINKAGE_NAME = 0x6e, /* from version 4 */
    FORM_ADDR = 0x01,
    FORM_DATA4 = 0x06,
    FORM_STRING = 0x08,
    LNS_EXTENDED = 0,
    LNS_COPY = 1,
    LNS_ADVANCE_PC = 2,
    LNS_ADVANCE_LINE = 3,
    LNS_SET_FILE = 4,
    LNE_END_SEQUENCE = 1,
    LNE_SET_ADDRESS = 2,
};

enum { UNIT_ABBREVIATION = 1, FUNCTION_ABBREVIATION };

#define APPEND_BYTES(out, ...)                                                                     \
    g_string_append_len(out, (const char[]){__VA_ARGS__}, sizeof((const char[]){__VA_ARGS__}))

/* Signed LEB128, which for a number that is not negative also reads as unsigned. */
static void append_leb128(GString *out, int64_t value)
{
    enum { MORE = 0x80, LOW_BITS = 0x7f, SIGN = 0x40 };
    for (; value >= SIGN || value < -SIGN; value >>= 7)
        g_string_append_c(out, (char)((value & LOW_BITS) | MORE));
    g_string_append_c(out, (char)(value & LOW_BITS));
}

static GString *prefix_length(GString *out, struct gmon_layout layout)
{
    g_autoptr(GString) length = g_string_new(NULL);
    append_integer(length, out->len, sizeof(uint32_t), layout.big_endian);
    return g_string_prepend_len(out, length->str, length->len);
}

static GString *start_unit(struct gmon_layout layout)
{
    GString *out = g_string_new(NULL);
    append_integer(out, DWARF_VERSION, sizeof(uint16_t), layout.big_endian);
    return out;
}

static void append_slots(GString *out, struct gmon_layout layout, uint64_t first, uint64_t end)
{
    append_integer(out, FIRST_SLOT_ADDRESS + first * SLOT_SIZE, layout.pointer_size,
                   layout.big_endian);
    append_integer(out, FIRST_SLOT_ADDRESS + end * SLOT_SIZE, layout.pointer_size,
                   layout.big_endian);
}

/* gprof asks libbfd for each function's line, and libbfd goes through all symbols for each function
 * that has no linkage name here. */
static GString *compile_unit(struct gmon_layout layout, const GArray *lines)
{
    GString *out = start_unit(layout);
    /* The offset of the abbreviations; then the unit, with the offset of the lines. */
    APPEND_BYTES(out, 0, 0, 0, 0, (char)layout.pointer_size, UNIT_ABBREVIATION, 0, 0, 0, 0);
    append_slots(out, layout, 0, lines->len);
    const struct frame *frames = (const struct frame *)lines->data;
    for (guint first = 0, end = 0; first < lines->len; first = end) {
        while (end < lines->len && frames[end].function == frames[first].function)
            end++;
        APPEND_BYTES(out, FUNCTION_ABBREVIATION);
        APPEND_BYTES(g_string_append(out, frames[first].function->symbol), 0);
        append_slots(out, layout, first, end);
    }
    return prefix_length(g_string_append_c(out, 0), layout);
}

static GString *line_header(struct gmon_layout layout, const struct catalog *files)
{
    GString *out = g_string_new(NULL);
    /* Instruction size, is_stmt, line base and range, the first special opcode, the operand counts
     * of the standard ones, and no directories. */
    APPEND_BYTES(out, 1, 1, 0, 1, LNS_SET_FILE + 1, 0, 1, 1, 1, 0);
    CATALOG_EACH(const char, file, files) {
        /* The end of the name, and no directory, time or size. */
        APPEND_BYTES(g_string_append(out, file), 0, 0, 0, 0);
    }
    return prefix_length(g_string_append_c(out, 0), layout);
}

static GString *line_program(struct gmon_layout layout, const GArray *lines)
{
    struct catalog files;
    catalog_init(&files);
    g_autoptr(GString) program = g_string_new(NULL);
    APPEND_BYTES(program, LNS_EXTENDED, (char)(1 + layout.pointer_size), LNE_SET_ADDRESS);
    append_integer(program, FIRST_SLOT_ADDRESS, layout.pointer_size, layout.big_endian);
    int64_t line = 1;
    for (guint i = 0; i < lines->len; i++) {
        const struct frame *frame = &g_array_index(lines, struct frame, i);
        const char *file = frame->file ? frame->file : "?";
        size_t size = strlen(file) + 1;
        APPEND_BYTES(program, LNS_SET_FILE);
        append_leb128(program, catalog_index(catalog_intern(&files, file, size, size)) + 1);
        APPEND_BYTES(program, LNS_ADVANCE_LINE);
        append_leb128(program, frame->line - line);
        line = frame->line;
        APPEND_BYTES(program, LNS_COPY, LNS_ADVANCE_PC, SLOT_SIZE);
    }
    APPEND_BYTES(program, LNS_EXTENDED, 1, LNE_END_SEQUENCE);

    g_autoptr(GString) header = line_header(layout, &files);
    catalog_clear(&files);
    GString *out = g_string_append_len(start_unit(layout), header->str, header->len);
    return prefix_length(g_string_append_len(out, program->str, program->len), layout);
}

static void add_section(struct elf_writer *writer, const char *name, GString *contents)
{
    size_t size = contents->len;
    elf_add_debug_data(writer, name, g_string_free(contents, FALSE), size);
}

void elf_add_line_table(struct elf_writer *writer, struct gmon_layout layout, const GArray *lines)
{
    GString *abbreviations = g_string_new(NULL);
    APPEND_BYTES(abbreviations, UNIT_ABBREVIATION, TAG_COMPILE_UNIT, true, AT_STMT_LIST, FORM_DATA4,
                 AT_LOW_PC, FORM_ADDR, AT_HIGH_PC, FORM_ADDR, 0, 0);
    APPEND_BYTES(abbreviations, FUNCTION_ABBREVIATION, TAG_SUBPROGRAM, false, AT_LINKAGE_NAME,
                 FORM_STRING, AT_LOW_PC, FORM_ADDR, AT_HIGH_PC, FORM_ADDR, 0, 0, 0);
    add_section(writer, ".debug_abbrev", abbreviations);
    add_section(writer, ".debug_info", compile_unit(layout, lines));
    add_section(writer, ".debug_line", line_program(layout, lines));
}
