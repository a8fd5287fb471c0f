/* resize-bicubic, when its input is a tensor rather than an image. */
#include "base/path.h"
#include "cli/commands/tensor_command.h"
#include "cli/destination.h"
#include "jobs/tensors/peek.h"
#include "jobs/tensors/pictures.h"
#include "steps/resize/bicubic.h"

enum { LONGEST_USUAL_HEADER = 4096 };

static bool has_raw_sidecar(const char *path)
{
    struct tensor_input input = { 0 };
    bool has_one =
        (path_ends_with(path, ".raw") || path_ends_with(path, ".bin")) &&
        file_id_at(path).inode != 0 &&
        tensor_input_open(&input, path, NULL, NULL, &(struct imgpre_error){ "" }) == IMGPRE_OK &&
        input.file.format == TENSOR_RAW;

    tensor_input_close(&input);
    return has_one;
}

/* A .npy of fewer than four axes is an image. A damaged tensor is refused as a tensor. */
static bool is_tensor(const char *path)
{
    uint8_t head[LONGEST_USUAL_HEADER];
    size_t size = peek_input(path, head, sizeof head);
    struct source source = { 0 };
    struct tensor_file file;
    enum tensor_format format;

    if (!tensor_format_recognise((struct span){ head, size }, &format))
        return size > 0 && has_raw_sidecar(path);
    if (format == TENSOR_SAFETENSORS)
        return true;
    source_open_memory(&source, head, size);
    /* This finds the data cut short, but only once it has read the shape. */
    (void)tensor_file_open(&file, &source, NULL, NULL);
    return file.shape.rank >= 4;
}

bool resizes_tensor(const struct invocation *invocation)
{
    const struct imgpre_chain *chain = invocation->chain;
    const struct batch_options *options = &invocation->options.batch;

    if (invocation->command != &command_steps || chain->step_count != 1 || chain->is_random ||
        strcmp(chain->steps->type->name, "resize-bicubic") != 0 || options->files_from)
        return false;
    if (options->input_count == 0)
        return !options->dry_run && is_tensor("-");
    return options->input_count == 1 && is_tensor(options->inputs[0]);
}

static enum imgpre_status shape(const void *args, const struct imgpre_tensor *x,
                                struct imgpre_tensor *outputs, struct imgpre_error *error)
{
    struct imgpre_bicubic call = *(const struct imgpre_bicubic *)args;

    call.x = x;
    return imgpre_bicubic_shape(&call, outputs, error);
}

static enum imgpre_status prepare(const void *args, const struct imgpre_tensor *x,
                                  const struct imgpre_tensor *outputs, int threads,
                                  struct imgpre_executor *executor, struct imgpre_error *error)
{
    struct imgpre_bicubic call = *(const struct imgpre_bicubic *)args;

    call.x = x;
    return imgpre_bicubic_prepare(&call, outputs, threads, executor, error);
}

/* Planning the step for one channel checks the sizes against the limits, and tells the move. */
static enum imgpre_status plan_channel(struct invocation *invocation, struct picture picture,
                                       struct matrix *move)
{
    const struct imgpre_chain *chain = invocation->chain;

    TRY(check_image_size((int64_t)picture.width, (int64_t)picture.height,
                         chain->options.plan.max_pixels, &invocation->error));

    const struct image channel = { .shape = { (int)picture.width, (int)picture.height, 1,
                                              SAMPLE_F32 } };
    struct worker worker = { .threads = 1 };
    enum imgpre_status status = worker_open_image(&worker, chain, &channel, &invocation->error);

    *move = worker_plan(&worker)->transform;
    worker_free(&worker);
    return status;
}

static enum imgpre_status resize(struct invocation *invocation, struct tensor_job *job)
{
    const struct tensor_input *input = job->input;
    struct matrix move;

    if (input->file.shape.rank != 4)
        return tensor_input_refuse_shape(input, "is not N x C x H x W", &invocation->error);

    struct picture picture = picture_of(&input->file.shape, job->layout);
    int64_t width = (int64_t)picture.width;
    int64_t height = (int64_t)picture.height;
    enum imgpre_status status = plan_channel(invocation, picture, &move);

    if (status != IMGPRE_OK) {
        error_prefix(&invocation->error, "%s", input->name);
        return status;
    }

    const struct imgpre_bicubic call =
        resize_bicubic_resolve(invocation->chain->steps->options.args, width, height);
    const char *warning = resize_bicubic_warning(&call, width, height);
    struct tensor_job resizing = *job;

    if (!input->sidecar.has_tensor && layout_of(input) == LAYOUT_NHWC)
        job->observer->warn(job->observer->context, input->name,
                            "its channels seem to come last, but with no sidecar to say so it is "
                            "resized as N x C x H x W");
    if (warning)
        job->observer->warn(job->observer->context, NULL, warning);
    resizing.recipe = buffer_text(&invocation->chain->recipe);
    resizing.move = &move;
    resizing.operation = (struct file_operator){
        .args = &call, .output_count = 1, .shape = shape, .prepare = prepare
    };
    print_dry_run(invocation);
    return tensor_job_run(&resizing, &invocation->error);
}

static enum imgpre_status run(struct invocation *invocation)
{
    if (invocation->chain->options.plan.mask)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--mask is for images; resize masks before tensorize stacks them");
    return run_tensor_command(invocation, resize);
}

const struct command command_resize_tensor = {
    .name = "resize-bicubic on a tensor",
    .kind = COMMAND_STEPS,
    .groups = TAKES(GROUP_PIXELS) | TAKES(GROUP_OUTPUT) | TAKES(GROUP_TENSORS),
    .run = run,
};
