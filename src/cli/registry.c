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

static const struct command *const endings[] = {
    &command_tensorize,
    &command_pack,
    &command_stats,
    NULL,
};

static const struct command *const dataset_commands[] = {
    &command_info, &command_check, &command_split, &command_unpack, NULL,
};

static const struct command *const tensor_commands[] = {
    &command_untensorize, &command_compare, &command_merge, &command_group_norm, NULL,
};

const struct command_family command_families[] = {
    { "Endings of a chain", endings },
    { "Datasets", dataset_commands },
    { "Tensor files", tensor_commands },
    { 0 },
};

const struct command *command_find(const char *name)
{
    for (const struct command_family *family = command_families; family->title; family++) {
        for (const struct command *const *command = family->commands; *command; command++) {
            if (strcmp((*command)->name, name) == 0)
                return *command;
        }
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
