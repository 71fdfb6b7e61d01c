/* Each command takes the words after "gmon2", and returns the exit status. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#define DEFAULT_FULL_PROFILE "gmon2.pb"
#define DEFAULT_GMON_FILE "gmon.out"

int command_record(char **words);
int command_report(char **words);
int command_annotate(char **words);
int command_gprof(char **words);
int command_merge(char **words);
int command_diff(char **words);
int command_export(char **words);
int command_flame(char **words);

#endif
