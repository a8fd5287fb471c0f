/* A build tool: `describe PART` prints a part of the manual, or a shell's completions. */
#include <stdlib.h>
#include <string.h>

#include "cli/describe/describe.h"

static const struct {
    const char *name;
    void (*print)(void);
} parts[] = {
    { "options", print_manual_options }, { "commands", print_manual_commands },
    { "bash", print_bash_completion },   { "zsh", print_zsh_completion },
    { "fish", print_fish_completion },
};

void for_each_command(command_visitor *visit)
{
    for (const struct step_family *family = step_families; family->title; family++) {
        for (const struct step_type *const *type = family->steps; *type; type++) {
            struct command step = command_of_step(*type);

            visit(&step);
        }
    }
    for (const struct command_family *family = command_families; family->title; family++) {
        for (const struct command *const *command = family->commands; *command; command++)
            visit(*command);
    }
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < COUNT_OF(parts); i++) {
        if (strcmp(argv[1], parts[i].name) == 0) {
            parts[i].print();
            return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    fputs("usage: describe options|commands|bash|zsh|fish\n", stderr);
    return EXIT_FAILURE;
}
