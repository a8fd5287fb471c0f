/* tensorize's options, and what follows from them before any image is seen. */
#include "steps/tensor/tensorize.h"

#include "base/dtype.h"
#include "steps/resize/grid.h"
#include "steps/tensor/filling.h"
#include "steps/tensor/levels.h"
#include "steps/tensor/planning.h"
#include "steps/tensor/side_arrays.h"

const char *const order_names[] = { "rgb", "bgr", NULL };
const char *const layout_names[] = { "nchw", "nhwc", NULL };

const char *const preset_names[] = { "imagenet", "imagenet-v2", "dinov2", "clip",
                                     "vit",      "siglip",      "yolo",   NULL };

static const char *const backend_names[] = { "pillow", "torchvision", NULL };
static const char *const arithmetic_names[] = { "divide", "multiply", "double",
                                                "fused",  "bf16",     NULL };
static const char *const channel_names[] = { "1", "3", "4", "all", NULL };
static const int channel_counts[] = { 1, 3, 4, 0 };
static const char *const dtype_names[] = { "f32", "f16", "bf16", "u8", "u16", "i64", "i8", NULL };

const struct param tensorize_params[] = {
    { .name = "preset",
      .type = PARAM_CHOICE,
      .choices = preset_names,
      .advice = "for another model, give --hf-config its folder",
      .offset = offsetof(struct tensorize, preset),
      .group = 1,
      .help = "the steps and scaling of a known model; --dry-run shows them" },
    { .name = "hf-config",
      .type = PARAM_PATH,
      .value_name = "PATH",
      .offset = offsetof(struct tensorize, hf_config),
      .group = 1,
      .help = "the same, from a Hugging Face or timm model's folder, or its config file" },
    { .name = "hf-backend",
      .type = PARAM_CHOICE,
      .choices = backend_names,
      .offset = offsetof(struct tensorize, hf_backend),
      .help = "which of transformers' back ends to equal; pillow, where the class has it" },
    { .name = "channels",
      .type = PARAM_CHOICE,
      .choices = channel_names,
      .default_text = "3",
      .offset = offsetof(struct tensorize, channels_choice),
      .help = "make every image gray, RGB or RGBA, or keep all the bands that it has" },
    { .name = "order",
      .type = PARAM_CHOICE,
      .choices = order_names,
      .default_text = "rgb",
      .offset = offsetof(struct tensorize, order),
      .help = "the order of the colour channels" },
    { .name = "divide",
      .type = PARAM_REAL,
      .value_name = "D",
      .min = 1e-30,
      .max = 1e30,
      .positive = true,
      .offset = offsetof(struct tensorize, divide),
      .help = "divide samples by this, rather than by their depth's maximum" },
    { .name = "size",
      .type = PARAM_SIZE,
      .value_name = "WxH",
      .offset = offsetof(struct tensorize, size),
      .help = "resize with the bicubic operator; beside a preset, scale its geometry to this" },
    { .name = "align-corners",
      .type = PARAM_FLAG,
      .offset = offsetof(struct tensorize, align_corners),
      .help = "keep the centres of the corner pixels in place under --size" },
    { .name = "offset",
      .type = PARAM_REAL,
      .value_name = "V",
      .min = -1e30,
      .max = 1e30,
      .offset = offsetof(struct tensorize, offset),
      .help = "add this to every sample" },
    { .name = "mean",
      .type = PARAM_NUMBERS,
      .value_name = "A,B,C",
      .max_count = MAX_CHANNELS,
      .min = -1e30,
      .max = 1e30,
      .offset = offsetof(struct tensorize, mean),
      .help = "subtract these, in output channel order; one value serves all" },
    { .name = "std",
      .type = PARAM_NUMBERS,
      .value_name = "A,B,C",
      .max_count = MAX_CHANNELS,
      .min = 1e-30,
      .max = 1e30,
      .positive = true,
      .offset = offsetof(struct tensorize, std),
      .help = "then divide by these" },
    { .name = "std-twice",
      .type = PARAM_FLAG,
      .offset = offsetof(struct tensorize, std_twice),
      .help = "and then by them again, as EfficientNet does" },
    { .name = "arithmetic",
      .type = PARAM_CHOICE,
      .choices = arithmetic_names,
      .default_text = "divide",
      .offset = offsetof(struct tensorize, arithmetic),
      .help = "where that scaling rounds, on 8-bit pixels" },
    { .name = "reduce-labels",
      .type = PARAM_FLAG,
      .offset = offsetof(struct tensorize, reduce_labels),
      .help = "lower the labels of a mask by one; 0 and 255 become 255" },
    { .name = "group-norm",
      .type = PARAM_INT,
      .value_name = "G",
      .positive = true,
      .offset = offsetof(struct tensorize, groups),
      .help = "then normalise each image in G groups of channels" },
    { .name = "eps",
      .type = PARAM_REAL,
      .value_name = "E",
      .positive = true,
      .default_text = "1e-5",
      .offset = offsetof(struct tensorize, eps),
      .help = "added to group norm's variance" },
    { .name = "gamma",
      .type = PARAM_PATH,
      .value_name = "LIST|FILE",
      .offset = offsetof(struct tensorize, gamma_text),
      .help = "group norm's factor for each channel: numbers with commas, or a .npy" },
    { .name = "beta",
      .type = PARAM_PATH,
      .value_name = "LIST|FILE",
      .offset = offsetof(struct tensorize, beta_text),
      .help = "group norm's offset for each channel" },
    { .name = "unbiased",
      .type = PARAM_FLAG,
      .offset = offsetof(struct tensorize, unbiased),
      .help = "group norm's variance divides by n-1, not by n" },
    { .name = "dtype",
      .type = PARAM_CHOICE,
      .choices = dtype_names,
      .default_text = "f32",
      .offset = offsetof(struct tensorize, dtype_choice),
      .help = "the element type; u8 and u16 store pixels unscaled, and i64 is for masks" },
    { .name = "quant-scale",
      .type = PARAM_REAL,
      .value_name = "S",
      .min = 1e-30,
      .max = 1e30,
      .positive = true,
      .offset = offsetof(struct tensorize, quantising.scale),
      .help = "for i8: the value that one step stands for" },
    { .name = "zero-point",
      .type = PARAM_INT,
      .value_name = "Z",
      .min = INT8_MIN,
      .max = INT8_MAX,
      .default_text = "0",
      .offset = offsetof(struct tensorize, quantising.zero_point),
      .help = "for i8: the integer that stands for 0" },
    { .name = "layout",
      .type = PARAM_CHOICE,
      .choices = layout_names,
      .default_text = "nchw",
      .offset = offsetof(struct tensorize, layout),
      .help = "the order of the axes" },
    { .name = "pad-to",
      .type = PARAM_SIZE,
      .value_name = "WxH",
      .offset = offsetof(struct tensorize, pad_to),
      .help = "after scaling, pad with zeros to this size" },
    { .name = "pad-multiple",
      .type = PARAM_INT,
      .value_name = "N",
      .min = 1,
      .max = MAX_SIDE,
      .offset = offsetof(struct tensorize, pad_multiple),
      .help = "the same, to the next multiples of this, unless --pad-to is given" },
    { .name = "pad-center",
      .type = PARAM_FLAG,
      .offset = offsetof(struct tensorize, pad_center),
      .help = "pad all around, rather than to the right and below" },
    { .name = "patch",
      .type = PARAM_INT,
      .value_name = "P",
      .min = 1,
      .max = 1024,
      .offset = offsetof(struct tensorize, patch),
      .help = "store each P x P patch as one flat row" },
    { .name = "patch-merge",
      .type = PARAM_INT,
      .value_name = "M",
      .min = 1,
      .max = 16,
      .default_text = "1",
      .offset = offsetof(struct tensorize, patch_merge),
      .help = "order the patches by blocks of M x M" },
    { .name = "patch-frames",
      .type = PARAM_INT,
      .value_name = "T",
      .min = 1,
      .max = 16,
      .default_text = "1",
      .offset = offsetof(struct tensorize, patch_frames),
      .help = "repeat each patch as T frames of a video" },
    { .name = "patch-pool",
      .type = PARAM_INT,
      .value_name = "K",
      .min = 1,
      .max = 16,
      .default_text = "1",
      .offset = offsetof(struct tensorize, patch_pool),
      .help = "count K x K patches as one soft token" },
    { .name = "slots",
      .type = PARAM_INT,
      .value_name = "N",
      .min = 1,
      .max = 1 << 20,
      .offset = offsetof(struct tensorize, slots),
      .help = "give each image room for N patches or tiles, and zero those it leaves" },
    { .name = "nest",
      .type = PARAM_INT,
      .value_name = "N",
      .min = 1,
      .max = 2,
      .offset = offsetof(struct tensorize, nest),
      .help = "give each image's patches or tiles this many axes of their own" },
    { .name = "arrays",
      .type = PARAM_TEXT,
      .value_name = "NAME[:DTYPE],...",
      .offset = offsetof(struct tensorize, side_arrays_text),
      .help = "also write these arrays, or none" },
    { 0 },
};

static enum imgpre_status spread(const char *option, struct numbers numbers, int channels,
                                 double absent, double *values, struct imgpre_error *error)
{
    if (numbers.count > 1 && numbers.count != channels)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s has %d values for --channels %d; type one value, or one for each channel",
                    option, numbers.count, channels);
    for (int c = 0; c < (channels ? channels : MAX_CHANNELS); c++)
        values[c] = numbers.count == 0 ? absent : numbers.values[numbers.count == 1 ? 0 : c];
    return IMGPRE_OK;
}

static enum imgpre_status setup_group_norm(struct tensorize *tensorize,
                                           const struct step_setup *setup)
{
    static const char *const own_options[] = { "eps", "gamma", "beta", "unbiased", NULL };
    struct imgpre_error *error = setup->error;
    const char *stray = param_first_given(setup->options, own_options);
    size_t channels = (size_t)tensorize->channels;

    if (tensorize->groups == 0)
        return stray ? fail(error, IMGPRE_ERR_ARGUMENT, "--%s needs --group-norm", stray)
                     : IMGPRE_OK;
    if (tensorize->channels % tensorize->groups != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--group-norm %d must divide the %zu channels",
                    tensorize->groups, channels);
    if (channels == 0 && (tensorize->gamma_text || tensorize->beta_text))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "beside --channels all, --gamma and --beta need a --mean for each channel");
    if (tensorize->gamma_text)
        TRY(setup->load_vector(setup, "gamma", tensorize->gamma_text, channels, &tensorize->gamma));
    if (tensorize->beta_text)
        TRY(setup->load_vector(setup, "beta", tensorize->beta_text, channels, &tensorize->beta));
    return IMGPRE_OK;
}

static enum imgpre_status setup_quantising(const struct tensorize *tensorize,
                                           const struct step_setup *setup)
{
    static const char *const own_options[] = { "quant-scale", "zero-point", NULL };
    const char *stray = param_first_given(setup->options, own_options);

    if (tensorize->dtype != IMGPRE_I8 && stray)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s needs --dtype i8", stray);
    if (tensorize->dtype == IMGPRE_I8 && tensorize->quantising.scale == 0)
        return fail(
            setup->error, IMGPRE_ERR_ARGUMENT,
            "--dtype i8 needs the --quant-scale, and any --zero-point, of the model's input");
    return IMGPRE_OK;
}

static enum imgpre_status setup_form(struct tensorize *tensorize, const struct step_setup *setup)
{
    static const char *const of_patches[] = { "patch-merge", "patch-frames", "patch-pool", NULL };
    static const char *const of_pieces[] = { "slots", "nest", NULL };
    static const char *const of_pictures[] = { "pad-to", "pad-multiple", "group-norm", NULL };
    static const char *const not_of_tiles[] = { "patch", "size", NULL };
    const struct param_set *options = setup->options;
    struct imgpre_error *error = setup->error;
    const char *stray;

    tensorize->form = tensorize->patch ? FORM_PATCHES : FORM_PICTURE;
    if (setup->previous == &step_grid)
        tensorize->form = FORM_TILES;

    bool pads = tensorize->pad_to.width || tensorize->pad_multiple;

    if (!tensorize->patch && (stray = param_first_given(options, of_patches)))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s needs --patch", stray);
    if (tensorize->form == FORM_PICTURE && (stray = param_first_given(options, of_pieces)))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s needs --patch, or a grid just before", stray);
    if ((tensorize->form != FORM_PICTURE && (stray = param_first_given(options, of_pictures))) ||
        (tensorize->form == FORM_TILES && (stray = param_first_given(options, not_of_tiles))))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s does not go with %s", stray,
                    form_names[tensorize->form]);
    if (tensorize->pad_center && !pads)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--pad-center needs --pad-to or --pad-multiple");
    if (tensorize->groups && pads)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--group-norm does not go with padding");
    return side_arrays_parse(tensorize, error);
}

/* The options that suit its images are no error for a mask: one chain serves both. */
static void setup_mask(struct tensorize *tensorize)
{
    tensorize->channels = 1;
    tensorize->groups = 0;
    tensorize->scaling = (struct scaling){ .divide = 1, .std = { 1 } };
    tensorize->form = FORM_PICTURE;
    tensorize->quantising = (struct quantising){ 0 };
    if (dtype_is_scaled(tensorize->dtype))
        tensorize->dtype = 0;
}

enum imgpre_status tensorize_read_types(struct tensorize *tensorize, const struct step_setup *setup)
{
    static const char *const float_options[] = { "divide",    "offset",     "mean",       "std",
                                                 "std-twice", "arithmetic", "group-norm", NULL };
    struct imgpre_error *error = setup->error;
    const char *stray = param_first_given(setup->options, float_options);
    bool has_preset = tensorize->hf_config || param_given(setup->options, "preset");

    tensorize->channels = channel_counts[tensorize->channels_choice];
    tensorize->keeps_channels = tensorize->channels == 0;
    if (tensorize->keeps_channels && has_preset)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a model's steps are not for --channels all; pick its colours with --bands");
    dtype_from_name(dtype_names[tensorize->dtype_choice], &tensorize->dtype);
    if (dtype_is_scaled(tensorize->dtype) || setup->is_mask)
        return IMGPRE_OK;
    if (stray)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--dtype %s stores pixels as they are; drop --%s, or take a float dtype",
                    dtype_name(tensorize->dtype), stray);
    if (tensorize->size.width && !has_preset)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--size works on floats; with --dtype %s, put 'resize --size' before tensorize",
                    dtype_name(tensorize->dtype));
    return IMGPRE_OK;
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct tensorize *tensorize = args;
    struct imgpre_error *error = setup->error;
    struct scaling *scaling = &tensorize->scaling;

    TRY(tensorize_read_types(tensorize, setup));
    if (param_given(setup->options, "hf-backend"))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--hf-backend needs --hf-config");
    if (tensorize->align_corners && tensorize->size.width == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--align-corners needs --size, and no preset");
    TRY(setup_form(tensorize, setup));
    if (setup->is_mask) {
        setup_mask(tensorize);
        return IMGPRE_OK;
    }
    if (tensorize->dtype == IMGPRE_I64)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--dtype i64 is for --mask; pixels take u8 or u16");

    int listed = max_int(tensorize->mean.count, tensorize->std.count);

    if (tensorize->keeps_channels && listed > 1)
        tensorize->channels = listed;
    scaling->divide = tensorize->divide;
    TRY(spread("mean", tensorize->mean, tensorize->channels, 0, scaling->mean, error));
    TRY(spread("std", tensorize->std, tensorize->channels, 1, scaling->std, error));
    TRY(setup_quantising(tensorize, setup));
    if (dtype_is_scaled(tensorize->dtype))
        levels_fill(tensorize);
    for (int c = 0; c < scaled_channels(tensorize); c++) {
        scaling->mean[c] -= tensorize->offset;
        scaling->std[c] *= tensorize->std_twice ? scaling->std[c] : 1;
    }
    return setup_group_norm(tensorize, setup);
}

/* The command of this name has its manual. */
const struct step_type step_tensorize = {
    .name = "tensorize",
    .params = tensorize_params,
    .args_size = sizeof(struct tensorize),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = tensorize_plan,
    .sink = &tensorize_sink,
};
