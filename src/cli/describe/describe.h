/* Text made from the parameter tables, so that it cannot drift from the binary. */
#ifndef CLI_DESCRIBE_DESCRIBE_H
#define CLI_DESCRIBE_DESCRIBE_H

#include "cli/command.h"

typedef void command_visitor(const struct command *command);

/* Every step, as a command of kind COMMAND_STEPS, and then every other command. */
void for_each_command(command_visitor *visit);

/* The parts of the manual that are generated, in mdoc. */
void print_manual_options(void);
void print_manual_commands(void);

void print_bash_completion(void);
void print_zsh_completion(void);
void print_fish_completion(void);

#endif
