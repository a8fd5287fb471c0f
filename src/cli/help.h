/* --help and --version, from the same tables as parsing. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "base/cpu.h"
#include "base/status.h"

/* `topic` names a step or a command; NULL gives the overview. */
enum imgpre_status print_help(const char *topic, struct imgpre_error *error);

void print_version(enum cpu cpu);

/* Always fails, with the nearest right name. */
enum imgpre_status refuse_command(const char *name, struct imgpre_error *error);

#endif
