#include <string.h>

#include "cli/command.h"

extern const struct command command_tensorize __attribute__((weak));
extern const struct command command_stats __attribute__((weak));
extern const struct command command_pack __attribute__((weak));
extern const struct command command_group_norm __attribute__((weak));
extern const struct command command_untensorize __attribute__((weak));
extern const struct command command_compare __attribute__((weak));
extern const struct command command_info __attribute__((weak));
extern const struct command command_check __attribute__((weak));
extern const struct command command_unpack __attribute__((weak));
extern const struct command command_merge __attribute__((weak));

const struct command *const command_registry[] = {
    &command_tensorize,   &command_stats,   &command_pack, &command_group_norm,
    &command_untensorize, &command_compare, &command_info, &command_check,
    &command_unpack,      &command_merge,   NULL,
};

const struct command *command_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(command_registry); i++) {
        if (command_registry[i] && strcmp(command_registry[i]->name, name) == 0)
            return command_registry[i];
    }
    return NULL;
}

struct command command_of_step(const struct op *op)
{
    struct command step = command_steps;

    step.name = op->name;
    step.manual = op->manual;
    step.params = op->params;
    return step;
}
