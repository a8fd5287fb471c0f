#include "jobs/untensorize/untensorize.h"

#include "base/path.h"
#include "cli/destination.h"

struct untensorize_args {
    struct untensorize_options options;
    int preset;
};

/* In the order of enum sample_type. */
static const char *const depth_names[] = { "8", "16", "f32", NULL };

static const struct param params[] = {
    { .name = "preset",
      .type = PARAM_CHOICE,
      .choices = preset_names,
      .advice = "for another model, type its --mean and --std",
      .offset = offsetof(struct untensorize_args, preset),
      .help = "undo the scaling of this preset" },
    { .name = "divide",
      .type = PARAM_REAL,
      .value_name = "D",
      .positive = true,
      .offset = offsetof(struct untensorize_args, options.divide),
      .help = "what the pixels were divided by; 1 for floats from 0 to 255" },
    { .name = "mean",
      .type = PARAM_NUMBERS,
      .value_name = "A,B,C",
      .max_count = MAX_CHANNELS,
      .offset = offsetof(struct untensorize_args, options.mean),
      .help = "what was then subtracted, in the tensor's channel order; one value serves all" },
    { .name = "std",
      .type = PARAM_NUMBERS,
      .value_name = "A,B,C",
      .max_count = MAX_CHANNELS,
      .positive = true,
      .offset = offsetof(struct untensorize_args, options.std),
      .help = "what the result was divided by" },
    { .name = "stretch",
      .type = PARAM_FLAG,
      .offset = offsetof(struct untensorize_args, options.stretch),
      .help = "undo no scaling: make each image's lowest value black, and its highest white" },
    { .name = "order",
      .type = PARAM_CHOICE,
      .choices = order_names,
      .offset = offsetof(struct untensorize_args, options.order),
      .help = "the order of the tensor's colour channels" },
    { .name = "layout",
      .type = PARAM_CHOICE,
      .choices = layout_names,
      .offset = offsetof(struct untensorize_args, options.layout),
      .help = "the order of the tensor's axes" },
    { .name = "depth",
      .type = PARAM_CHOICE,
      .choices = depth_names,
      .offset = offsetof(struct untensorize_args, options.depth),
      .help = "of the images; otherwise 8, or 16 for u16 tensors and a --divide above 512" },
    { .name = "numbered",
      .type = PARAM_FLAG,
      .offset = offsetof(struct untensorize_args, options.numbered),
      .help = "name the images by their rows, even if there is a manifest" },
    { 0 },
};

static enum imgpre_status find_preset_scaling(const char *name, struct scaling *scaling,
                                              struct imgpre_error *error)
{
    struct imgpre_chain *chain;
    char text[64];

    snprintf(text, sizeof text, "tensorize --preset %s", name);
    TRY(chain_parse(text, &chain, error));
    *scaling = chain_tensorize(chain)->scaling;
    chain_free(chain);
    return IMGPRE_OK;
}

static enum imgpre_status write_images(struct invocation *invocation, struct tensor_list *list,
                                       const struct encoding *encoding)
{
    bool into_folder = destination_of(&invocation->options) == TO_FOLDER;

    TRY(tensor_list_fill(list, &invocation->error));

    size_t count = invocation->batch.selection.whole_count;

    if (count > 1 && !into_folder)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%zu images need a folder; add -o FOLDER/, or take one with --sample 1", count);
    invocation->report.omits_tally = !into_folder;
    return untensorize(list, encoding, into_folder, &invocation->error);
}

static enum imgpre_status run(struct invocation *invocation)
{
    static const char *const scaling_options[] = { "preset", "divide", "mean", "std", NULL };
    const struct untensorize_args *args = invocation->args;
    const char *scaling_option = param_first_given(&invocation->own, scaling_options);
    const char *output = invocation->options.batch.output;
    struct untensorize_options options = args->options;
    struct scaling preset;
    struct encoding encoding;

    if (options.stretch && scaling_option)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--stretch and --%s exclude each other; keep one", scaling_option);
    options.key = invocation->options.key;
    options.has_order = param_given(&invocation->own, "order");
    options.has_layout = param_given(&invocation->own, "layout");
    options.has_depth = param_given(&invocation->own, "depth");
    if (param_given(&invocation->own, "preset")) {
        TRY(find_preset_scaling(preset_names[args->preset], &preset, &invocation->error));
        options.preset = &preset;
    }

    if (output && !*path_extension(output))
        TRY(take_output_as_folder(invocation));
    TRY(check_destination(invocation));
    if (invocation->options.batch.resume && destination_of(&invocation->options) != TO_FOLDER)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--resume needs a folder; add -o FOLDER/");
    TRY(choose_image_format(invocation, &encoding));
    if (!encoding.format)
        encoding.format = image_format_by_extension(options.depth == SAMPLE_F32 ? "npy" : "png",
                                                    &encoding.extension);
    options.takes_bands = encoding.format->writing && encoding.format->writing->takes_bands;

    struct tensor_list list = { .runner = &invocation->runner, .options = &options };
    enum imgpre_status status = write_images(invocation, &list, &encoding);

    tensor_list_free(&list);
    return status;
}

static const char *const examples[] = {
    "imgpre untensorize val.npy -o crops/",
    "imgpre untensorize --sample 2 -f jpg val.npy -o glance/",
    "imgpre untensorize --stretch x.npy -o stretched/",
    "imgpre untensorize --mean 0.5 --std 0.25 --order bgr x.npy -o restored/",
    NULL,
};

const struct command command_untensorize = {
    .name = "untensorize",
    .kind = COMMAND_ALONE,
    .operands = "[TENSOR|FOLDER]... -o FOLDER/",
    .manual = {
        .summary = "turn a tensor back into images, to see what a model sees",
        .description =
            "Writes each sample as an image, in PNG unless -f says otherwise:\n\n"
            "  pixel = (v * std + mean) * divide, rounded and clamped\n\n"
            "The scaling, channel order and layout come from the tensor's .json, or, for a folder "
            "of one tensor an item, from its .imgpre.json. Typed options win. Integer tensors and "
            "masks are written as they are. Group norm cannot be undone, so such a tensor is "
            "stretched.\n\n"
            "With no sidecar, floats are taken as RGB from 0 to 1, and as N x C x H x W unless "
            "only the last axis is 4 or less. C x H x W, H x W x C, N x H x W and H x W are read "
            "too.\n\n"
            "Images take their names from the manifest. Without one, x.npy gives x-00000.png and "
            "so on, or x.png if it has one sample. If two names differ only in their extensions, "
            "add --numbered.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct untensorize_args),
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_OUTPUT) | TAKES(GROUP_ENCODING) |
              TAKES(GROUP_BATCH) | TAKES(GROUP_TENSORS),
    .run = run,
};
