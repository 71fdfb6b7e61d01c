/* "gmon2 help settings", from the table that the runtime parses by. */
#ifndef COMMANDS_SETTINGS_HELP_H
#define COMMANDS_SETTINGS_HELP_H

void print_settings_help(void);

#endif
