#include <string.h>

#include "cli/command.h"

extern const struct command command_tensorize;
extern const struct command command_stats;
extern const struct command command_pack;
extern const struct command command_group_norm;
extern const struct command command_untensorize;
extern const struct command command_compare;
extern const struct command command_info;
extern const struct command command_check;
extern const struct command command_split;
extern const struct command command_unpack;
extern const struct command command_merge;

const struct command *const command_registry[] = {
    &command_tensorize,   &command_stats,   &command_pack,  &command_group_norm,
    &command_untensorize, &command_compare, &command_info,  &command_check,
    &command_split,       &command_unpack,  &command_merge, NULL,
};

const struct command *command_find(const char *name)
{
    for (size_t i = 0; command_registry[i]; i++) {
        if (strcmp(command_registry[i]->name, name) == 0)
            return command_registry[i];
    }
    return NULL;
}

struct command command_of_step(const struct step_type *type)
{
    struct command step = command_steps;

    step.name = type->name;
    step.manual = type->manual;
    step.params = type->params;
    step.more_params = !type->geometric || type->keeps_size ? chance_params : NULL;
    return step;
}
