/* Words of a command line that were plainly meant as something else. */
#ifndef CLI_SLIPS_H
#define CLI_SLIPS_H

#include "cli/command.h"
#include "engine/options/scanner.h"

/* For the scanner: fails if no file has the operand's name, and it is a step or a value. */
enum imgpre_status refuse_stray_word(const struct operand *operand, struct imgpre_error *error);

/* Fails if the last input is an output that lacks its -o. */
enum imgpre_status refuse_output_as_input(struct invocation *invocation);

/* Always fails, with the nearest right name. */
enum imgpre_status refuse_command(const char *name, struct imgpre_error *error);

#endif
