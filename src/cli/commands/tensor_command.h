/* What the commands that run an operator over one tensor file share. */
#ifndef CLI_COMMANDS_TENSOR_COMMAND_H
#define CLI_COMMANDS_TENSOR_COMMAND_H

#include "cli/command.h"
#include "jobs/tensors/tensor_job.h"

/* Gets a job with its input, the layout recorded for that, and its first output; and runs it. */
typedef enum imgpre_status tensor_command(struct invocation *invocation, struct tensor_job *job);

enum imgpre_status run_tensor_command(struct invocation *invocation, tensor_command *command);

/* What the step resize-bicubic runs instead, if this is true of the parsed command line. */
bool resizes_tensor(const struct invocation *invocation);
extern const struct command command_resize_tensor;

#endif
