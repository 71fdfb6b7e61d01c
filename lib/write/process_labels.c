#include "process_labels.h"

#include "os/file.h"
#include "os/process.h"
#include "os/text.h"
#include "settings/settings.h"
#include "snapshot/module.h"

#include <errno.h>

enum { LONGEST_COMMAND = 512 };

/* Arguments end with a NUL each, and a title is padded with NULs or spaces. */
static void add_words(struct text *command, const char *bytes, size_t size)
{
    bool is_after_gap = false;
    for (size_t i = 0; i < size; i++) {
        bool is_gap = bytes[i] == '\0' || bytes[i] == ' ';
        if (!is_gap) {
            text_add(command, is_after_gap && command->length ? " " : "");
            text_add_span(command, &bytes[i], 1);
        }
        is_after_gap = is_gap;
    }
}

/* Read at each write, because servers change their title as they go. */
static const char *command_line(void)
{
    static char arguments[LONGEST_COMMAND + 1], buffer[LONGEST_COMMAND + sizeof "..."];
    struct text command = TEXT_IN(buffer);
    /* The kernel's view, as in ps: a title that a server wrote over its arguments is there. */
    long size = file_read_start("/proc/self/cmdline", arguments, sizeof arguments);
    /* After chroot there may be no /proc. A title starts where the program's name did. */
    if (size <= 0 && program_invocation_name)
        for (size = 0; size <= LONGEST_COMMAND && program_invocation_name[size]; size++)
            arguments[size] = program_invocation_name[size];
    if (size > 0)
        add_words(&command, arguments, size > LONGEST_COMMAND ? LONGEST_COMMAND : size);
    /* A title's padding alone may pass the limit. */
    if (size > LONGEST_COMMAND && command.length > LONGEST_COMMAND / 2)
        text_add(&command, "...");
    return command.length ? buffer : executable_module.path;
}

static void put_text_label(struct sink *labels, unsigned field, string_writer *put_string,
                           const char *key, const char *value)
{
    uint64_t key_string = put_string(key), value_string = put_string(value);
    PROTOBUF_PUT_NUMBERS(labels, field, key_string, value_string);
}

const struct sink *process_labels(unsigned field, string_writer *put_string)
{
    static uint8_t buffer[PROCESS_LABEL_COUNT * 3 * PROTOBUF_NUMBER_FIELD_SIZE];
    static struct sink labels;
    labels = PROTOBUF_MESSAGE_IN(buffer);
    PROTOBUF_PUT_NUMBERS(&labels, field, put_string("pid"), 0, owner_process);
    put_text_label(&labels, field, put_string, "command", command_line());
    if (settings.has_rank) {
        /* As text, because pprof takes a label whose number is 0 for none. */
        char digits[sizeof "4294967295"];
        struct text rank = TEXT_IN(digits);
        text_add_number(&rank, settings.rank);
        put_text_label(&labels, field, put_string, "rank", digits);
    }
    return &labels;
}
