/* --help and --version, from the same tables as parsing. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "base/cpu.h"
#include "base/status.h"

/* A topic of help that is no step or command. */
struct help_topic {
    const char *name;
    enum imgpre_status (*print)(struct imgpre_error *error);
};

/* Ends with a zeroed row. */
extern const struct help_topic help_topics[];

/* `topic` names a step, a command or one of those; NULL gives the overview. */
enum imgpre_status print_help(const char *topic, struct imgpre_error *error);

void print_version(enum cpu cpu);

#endif
