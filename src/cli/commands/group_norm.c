#include <inttypes.h>

#include "base/dtype.h"
#include "base/path.h"
#include "chain/step_files.h"
#include "cli/commands/tensor_command.h"

enum { OUT, MEAN, RSTD, OUTPUTS };

struct group_norm_args {
    int groups;
    double eps;
    const char *gamma_text, *beta_text;
    bool unbiased;
    enum layout layout;
    const char *mean_path, *rstd_path;

    struct imgpre_tensor gamma, beta; /* of rank 0 if absent */
};

static const struct param params[] = {
    { .name = "groups",
      .type = PARAM_INT,
      .value_name = "G",
      .positive = true,
      .offset = offsetof(struct group_norm_args, groups),
      .help = "how many groups the channels form; it must divide their number" },
    { .name = "eps",
      .type = PARAM_REAL,
      .value_name = "E",
      .positive = true,
      .default_text = "1e-5",
      .offset = offsetof(struct group_norm_args, eps),
      .help = "added to the variance" },
    { .name = "gamma",
      .type = PARAM_PATH,
      .value_name = "LIST|FILE",
      .offset = offsetof(struct group_norm_args, gamma_text),
      .help = "the factor for each channel: numbers with commas (one serves all), or a .npy" },
    { .name = "beta",
      .type = PARAM_PATH,
      .value_name = "LIST|FILE",
      .offset = offsetof(struct group_norm_args, beta_text),
      .help = "the offset for each channel" },
    { .name = "unbiased",
      .type = PARAM_FLAG,
      .offset = offsetof(struct group_norm_args, unbiased),
      .help = "the variance divides by n-1, not by n" },
    { .name = "layout",
      .type = PARAM_CHOICE,
      .choices = layout_names,
      .offset = offsetof(struct group_norm_args, layout),
      .help = "the order of four axes; otherwise what the sidecar records, or nchw" },
    { .name = "mean-out",
      .type = PARAM_PATH,
      .value_name = "FILE",
      .offset = offsetof(struct group_norm_args, mean_path),
      .help = "also write the N x G means" },
    { .name = "rstd-out",
      .type = PARAM_PATH,
      .value_name = "FILE",
      .offset = offsetof(struct group_norm_args, rstd_path),
      .help = "also write the N x G values of 1 / sqrt(variance + eps)" },
    { 0 },
};

static struct imgpre_group_norm describe_call(const struct group_norm_args *args,
                                              const struct imgpre_tensor *x)
{
    int channel_axis = x->format == IMGPRE_NHWC ? 3 : 1;
    struct imgpre_group_norm call = { .x = x,
                                      .gamma = args->gamma.rank ? &args->gamma : NULL,
                                      .beta = args->beta.rank ? &args->beta : NULL,
                                      .n = x->shape[0],
                                      .c = x->shape[channel_axis],
                                      .hxw = 1,
                                      .groups = args->groups,
                                      .eps = args->eps,
                                      .unbiased = args->unbiased };

    for (int axis = 1; axis < x->rank; axis++)
        call.hxw *= axis == channel_axis ? 1 : x->shape[axis];
    return call;
}

static enum imgpre_status shape(const void *args, const struct imgpre_tensor *x,
                                struct imgpre_tensor *outputs, struct imgpre_error *error)
{
    struct imgpre_group_norm call = describe_call(args, x);

    return imgpre_group_norm_shape(&call, &outputs[OUT], &outputs[MEAN], &outputs[RSTD], error);
}

static enum imgpre_status prepare(const void *args, const struct imgpre_tensor *x,
                                  const struct imgpre_tensor *outputs, int threads,
                                  struct imgpre_executor *executor, struct imgpre_error *error)
{
    struct imgpre_group_norm call = describe_call(args, x);

    return imgpre_group_norm_prepare(&call, x, &outputs[MEAN], &outputs[RSTD], threads, executor,
                                     error);
}

/* The operator takes its weights in the tensor's dtype, as a PyTorch module holds them. */
static enum imgpre_status read_weights(struct invocation *invocation, const char *option,
                                       const char *text, enum imgpre_dtype dtype, int64_t channels,
                                       struct imgpre_tensor *weights)
{
    struct imgpre_chain *chain = invocation->chain;
    float *values;

    if (!text)
        return IMGPRE_OK;

    enum imgpre_status status =
        step_files_vector(chain, option, text, (size_t)channels, &values, &invocation->error);

    if (status != IMGPRE_OK)
        return status == IMGPRE_ERR_MEMORY ? status : IMGPRE_ERR_ARGUMENT;

    void *data = arena_alloc(&chain->arena, (size_t)channels, dtype_size(dtype));

    if (!data)
        return fail_memory(&invocation->error);
    chain->dsp.tensor.narrow(data, values, (size_t)channels, dtype);
    return imgpre_tensor_init(weights, data, dtype, IMGPRE_ND, 1, &channels, &invocation->error);
}

static enum imgpre_status name_statistic(struct tensor_output *output, const char *key,
                                         const char *path, enum imgpre_dtype dtype,
                                         struct imgpre_error *error)
{
    *output = (struct tensor_output){ .path = path, .format = TENSOR_NPY, .key = key };
    if (!path)
        return IMGPRE_OK;

    const char *extension = path_extension(path);

    if (!(*extension && tensor_format_by_extension(extension + 1, &output->format)) &&
        !output_is_stream(path))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s-out: end the name in one of npy, safetensors, raw, bin", key);
    if (dtype == IMGPRE_BF16 && output->format == TENSOR_NPY)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s-out: .npy has no bf16; write .safetensors, .raw or .bin", key);
    return refuse_terminal(path, error);
}

static enum imgpre_status run_with_recipe(struct invocation *invocation, struct tensor_job *job)
{
    struct param_set options = invocation->own;
    struct buffer recipe = { 0 };

    param_forget(&options, "mean-out");
    param_forget(&options, "rstd-out");
    buffer_add_text(&recipe, invocation->command->name);
    param_set_format(&recipe, &options);
    job->recipe = buffer_text(&recipe);

    enum imgpre_status status = buffer_status(&recipe, &invocation->error);

    if (status == IMGPRE_OK && job->options->dry_run) {
        print_escaped(stdout, job->recipe);
        putchar('\n');
    }
    if (status == IMGPRE_OK)
        status = tensor_job_run(job, &invocation->error);
    job->recipe = NULL;
    buffer_free(&recipe);
    return status;
}

static enum imgpre_status normalise(struct invocation *invocation, struct tensor_job *job)
{
    struct group_norm_args *args = invocation->args;
    struct imgpre_error *error = &invocation->error;
    const struct tensor_shape *x = &job->input->file.shape;

    if (param_given(&invocation->own, "layout")) {
        if (job->input->sidecar.has_tensor && args->layout != job->layout)
            return fail(error, IMGPRE_ERR_ARGUMENT, "%s: its sidecar says %s; drop --layout",
                        job->input->name, layout_names[job->layout]);
        job->layout = args->layout;
    }
    if (x->rank < 2)
        return tensor_input_refuse_shape(job->input, "has no channels; it needs 2 to 8 axes",
                                         error);
    if (job->layout == LAYOUT_NHWC && x->rank != 4)
        return tensor_input_refuse_shape(job->input, "is not N x H x W x C", error);

    int64_t channels = x->sizes[job->layout == LAYOUT_NHWC ? 3 : 1];

    if (channels % args->groups != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--groups %d must divide the %" PRId64 " channels of %s", args->groups,
                    channels, job->input->name);
    TRY(read_weights(invocation, "gamma", args->gamma_text, x->dtype, channels, &args->gamma));
    TRY(read_weights(invocation, "beta", args->beta_text, x->dtype, channels, &args->beta));
    TRY(name_statistic(&job->outputs[MEAN], "mean", args->mean_path, x->dtype, error));
    TRY(name_statistic(&job->outputs[RSTD], "rstd", args->rstd_path, x->dtype, error));

    job->groups = args->groups;
    job->operation = (struct file_operator){ .args = args,
                                             .output_count = OUTPUTS,
                                             .works_in_place = true,
                                             .shape = shape,
                                             .prepare = prepare };
    return run_with_recipe(invocation, job);
}

static enum imgpre_status run(struct invocation *invocation)
{
    if (!param_given(&invocation->own, "groups"))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT, "group-norm: give --groups");
    return run_tensor_command(invocation, normalise);
}

static const char *const examples[] = {
    "imgpre group-norm --groups 2 x.npy -o y.npy",
    "imgpre group-norm --groups 4 --gamma 1,2,1,2 --beta 0.5 x.npy -o y.safetensors",
    "imgpre group-norm --groups 1 --mean-out mean.npy --rstd-out rstd.npy val.npy -o normed.npy",
    NULL,
};

const struct command command_group_norm = {
    .name = "group-norm",
    .kind = COMMAND_ALONE,
    .operands = "[TENSOR] [-o OUTPUT]",
    .manual = {
        .summary = "normalise each sample of a tensor file, in groups of channels",
        .description =
            "For each sample of N x C x ..., and each group of C / G channels:\n\n"
            "  out = (x - mean) * rstd * gamma + beta\n"
            "  rstd = 1 / sqrt(variance + eps)\n\n"
            "The tensor has 2 to 8 axes, in f32, f16 or bf16, and is read a few samples at a time. "
            "Every output has its dtype, and gamma and beta are rounded to it. If tensorize wrote "
            "it, the result gets its labels, manifest and sidecar.\n\n"
            "To normalise images as they are stacked, use tensorize --group-norm.",
        .matches = "torch.nn.functional.group_norm in float64: within 1e-4 for f32 data of unit "
                   "scale, and one more unit in the last place for f16 and bf16",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct group_norm_args),
    .groups = TAKES(GROUP_OUTPUT) | TAKES(GROUP_TENSORS),
    .writes_tensors = true,
    .run = run,
};
