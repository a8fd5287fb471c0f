#include "cli/commands/tensor_command.h"

#include "base/dtype.h"
#include "base/path.h"
#include "cli/destination.h"

/* In a folder the result keeps the input's name, as an image would. */
static enum imgpre_status place_in_folder(struct invocation *invocation, const char *input,
                                          struct buffer *path)
{
    struct options *options = &invocation->options;
    const char *name = strcmp(input, "-") == 0 ? "stdin.npy" : path_base(input);
    const char *folder = options->batch.output;

    buffer_printf(path, "%s%s", folder, path_ends_with(folder, "/") ? "" : "/");
    if (options->format)
        buffer_printf(path, "%.*s.%s", (int)(path_extension(name) - name), name,
                      options->format + (options->format[0] == '.'));
    else
        buffer_add_text(path, name);
    TRY(buffer_status(path, &invocation->error));
    options->batch.output = arena_text(&invocation->chain->arena, path->data, path->size);
    return options->batch.output ? IMGPRE_OK : fail_memory(&invocation->error);
}

static enum imgpre_status start_job(struct invocation *invocation, const char *path,
                                    struct tensor_job *job)
{
    const struct options *options = &invocation->options;
    const struct tensor_input *input = job->input;
    struct tensor_output *output = &job->outputs[0];

    TRY(tensor_input_open(job->input, path, options->key, job->observer, &invocation->error));
    if (!dtype_is_float(input->file.shape.dtype))
        return fail(&invocation->error, IMGPRE_ERR_UNSUPPORTED,
                    "%s: it holds %s, and the operators take f32, f16 or bf16", input->name,
                    dtype_name(input->file.shape.dtype));
    if (input->file.is_f64)
        job->observer->warn(job->observer->context, input->name, "its float64 is read as f32");

    job->layout = input->sidecar.layout;
    output->path = options->batch.output ? options->batch.output : "-";
    output->key = input->file.format == TENSOR_SAFETENSORS ? options->key : NULL;
    return choose_tensor_format(invocation, input->file.shape.dtype, &output->format, NULL);
}

enum imgpre_status run_tensor_command(struct invocation *invocation, tensor_command *command)
{
    const struct batch_options *options = &invocation->options.batch;
    const char *path = options->input_count ? options->inputs[0] : "-";
    struct tensor_input input = { 0 };
    struct tensor_job job = { .options = options,
                              .observer = &invocation->report.observer,
                              .chain = invocation->chain,
                              .input = &input };
    struct buffer output = { 0 };

    if (options->input_count > 1)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT, "%s takes one tensor, not %zu",
                    invocation->command->name, options->input_count);

    enum imgpre_status status = destination_of(&invocation->options) == TO_FOLDER
                                    ? place_in_folder(invocation, path, &output)
                                    : check_destination(invocation);

    buffer_free(&output);
    if (status == IMGPRE_OK)
        status = start_job(invocation, path, &job);
    if (status == IMGPRE_OK)
        status = command(invocation, &job);
    tensor_input_close(&input);
    return status;
}
