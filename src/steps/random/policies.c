/* rand-augment and trivial-augment: the same operations, with other limits and magnitudes. */
#include <math.h>

#include "base/number.h"
#include "engine/stages/fill.h"
#include "engine/stages/pixels.h"
#include "engine/stages/warp.h"
#include "steps/random/draw.h"
#include "steps/random/options.h"
#include "steps/step.h"

enum operation {
    IDENTITY,
    SHEAR_X,
    SHEAR_Y,
    TRANSLATE_X,
    TRANSLATE_Y,
    ROTATE,
    BRIGHTNESS,
    SATURATION,
    CONTRAST,
    SHARPNESS,
    POSTERIZE,
    SOLARIZE,
    AUTOCONTRAST,
    EQUALIZE,
    OPERATIONS,
};

enum { MOST_OPERATIONS = 100, MOST_BINS = 1000 };

/* What the highest magnitude means. */
struct limits {
    double shear, across, down, degrees, factor_change;
    int bits_lost;
};

struct policy {
    int operations, magnitude, bins;
    enum warp_filter filter;
    struct numbers fill;
    const char *fill_option;
};

/* trivial-augment has the rows from --bins on. */
enum { FIRST_SHARED_PARAM = 2 };

static const struct param params[] = {
    { .name = "ops",
      .type = PARAM_INT,
      .offset = offsetof(struct policy, operations),
      .value_name = "N",
      .default_text = "2",
      .min = 0,
      .max = MOST_OPERATIONS,
      .help = "how many operations to apply" },
    { .name = "magnitude",
      .type = PARAM_INT,
      .offset = offsetof(struct policy, magnitude),
      .value_name = "M",
      .default_text = "9",
      .min = 0,
      .max = MOST_BINS - 1,
      .help = "how strongly, from 0 to one less than --bins" },
    { .name = "bins",
      .type = PARAM_INT,
      .offset = offsetof(struct policy, bins),
      .value_name = "N",
      .default_text = "31",
      .min = 2,
      .max = MOST_BINS,
      .help = "how many magnitudes there are" },
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct policy, filter),
      .choices = warp_filter_names,
      .default_text = "nearest",
      .help = "how shears and turns sample between pixels" },
    { .name = "fill",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct policy, fill),
      .value_name = "V[,V...]",
      .max_count = MAX_COLOR_CHANNELS,
      .default_text = "0",
      .percent = PERCENT_OF_COLOR,
      .help = FILL_HELP ", as for affine" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    struct policy *policy = args;

    if (policy->magnitude >= policy->bins)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--magnitude must be from 0 to %d, since --bins is %d", policy->bins - 1,
                    policy->bins);
    return option_as_typed(setup, "fill", &policy->fill_option);
}

/* One of the evenly spaced magnitudes. */
struct bin {
    int index, last;
};

/*
 * In f32 and from the nearer end, as torch's linspace counts: the last bit can move a translation
 * by a pixel, or a threshold by a level.
 */
static double bin_value(struct bin bin, double first, double last)
{
    float step = ((float)last - (float)first) / (float)bin.last;

    if (bin.index < (bin.last + 1) / 2)
        return fmaf(step, (float)bin.index, (float)first);
    return fmaf(-step, (float)(bin.last - bin.index), (float)last);
}

static double draw_signed(struct draw *draw, struct bin bin, double limit)
{
    double magnitude = bin_value(bin, 0, limit);

    return draw_chance(draw, 0.5) ? 0 - magnitude : magnitude;
}

static void type_move(struct draw *draw, const struct policy *policy, const char *option,
                      const double *values, int count)
{
    struct buffer text = { 0 };

    for (int i = 0; i < count; i++)
        buffer_printf(&text, "%s%s", i ? "," : "", number_format(values[i]).text);
    if (text.failed)
        draw->plan->status = fail_memory(draw->plan->error);
    else
        draw_step(draw, "affine --%s %s --like pillow --filter %s%s", option, buffer_text(&text),
                  warp_filter_names[policy->filter], policy->fill_option);
    buffer_free(&text);
}

/* It leaves the image's top left corner in place, half a pixel from affine's origin. */
static void type_shear(struct draw *draw, const struct policy *policy, double x, double y)
{
    type_move(draw, policy, "matrix", (const double[]){ 1, x, x / 2, y, 1, y / 2 }, 6);
}

static void type_translation(struct draw *draw, const struct policy *policy, int x, int y)
{
    type_move(draw, policy, "translate", (const double[]){ x, y }, 2);
}

/* Only the factor's f32 counts, so it is written with the fewest decimals that give it. */
static void type_factor(struct draw *draw, const char *option, double change)
{
    float factor = (float)(1 + change);
    double scale = 1;

    while ((float)(rint(factor * scale) / scale) != factor)
        scale *= 10;
    draw_step(draw, "adjust --%s %s", option, number_format(rint(factor * scale) / scale).text);
}

static int bits_kept(struct bin bin, int most_lost)
{
    return (int)rintf(8 - (float)bin.index / (float)((double)bin.last / most_lost));
}

static void draw_operation(struct draw *draw, const struct policy *policy,
                           const struct limits *limits, int magnitude)
{
    struct bin bin = { magnitude, policy->bins - 1 };

    switch (draw_integer(draw, 0, OPERATIONS - 1)) {
    case SHEAR_X:
        type_shear(draw, policy, draw_signed(draw, bin, limits->shear), 0);
        break;
    case SHEAR_Y:
        type_shear(draw, policy, 0, draw_signed(draw, bin, limits->shear));
        break;
    case TRANSLATE_X:
        type_translation(draw, policy, (int)draw_signed(draw, bin, limits->across), 0);
        break;
    case TRANSLATE_Y:
        type_translation(draw, policy, 0, (int)draw_signed(draw, bin, limits->down));
        break;
    case ROTATE:
        type_move(draw, policy, "rotate", &(double){ draw_signed(draw, bin, limits->degrees) }, 1);
        break;
    case BRIGHTNESS:
        type_factor(draw, "brightness", draw_signed(draw, bin, limits->factor_change));
        break;
    case SATURATION:
        type_factor(draw, "saturation", draw_signed(draw, bin, limits->factor_change));
        break;
    case CONTRAST:
        type_factor(draw, "contrast", draw_signed(draw, bin, limits->factor_change));
        break;
    case SHARPNESS:
        type_factor(draw, "sharpness", draw_signed(draw, bin, limits->factor_change));
        break;
    case POSTERIZE:
        draw_step(draw, "lut --posterize %d", bits_kept(bin, limits->bits_lost));
        break;
    case SOLARIZE:
        draw_step(draw, "lut --solarize %s%%", number_format(100 * bin_value(bin, 1, 0)).text);
        break;
    case AUTOCONTRAST:
        draw_step(draw, "adjust --autocontrast");
        break;
    case EQUALIZE:
        draw_step(draw, "equalize --like pillow");
        break;
    default:
        break;
    }
}

/* Only the moves take bands, and chance must not decide whether an image fails or keeps them. */
static void keep_only_colors(struct draw *draw)
{
    if (!shape_has_bands(draw->plan->shape))
        return;
    plan_colors(draw->plan);
    draw_step(draw, "convert --channels %d", draw->plan->shape.channels);
}

static void draw_rand_augment(struct draw *draw, const void *args)
{
    const struct policy *policy = args;
    struct extent image = draw_size(draw);
    struct limits limits = {
        .shear = 0.3,
        .across = 150.0 / 331 * image.width,
        .down = 150.0 / 331 * image.height,
        .degrees = 30,
        .factor_change = 0.9,
        .bits_lost = 4,
    };

    keep_only_colors(draw);
    for (int i = 0; i < policy->operations; i++)
        draw_operation(draw, policy, &limits, policy->magnitude);
}

static void draw_trivial_augment(struct draw *draw, const void *args)
{
    static const struct limits limits = {
        .shear = 0.99,
        .across = 32,
        .down = 32,
        .degrees = 135,
        .factor_change = 0.99,
        .bits_lost = 6,
    };
    const struct policy *policy = args;

    keep_only_colors(draw);
    draw_operation(draw, policy, &limits, draw_integer(draw, 0, policy->bins - 1));
}

#define POLICY_MATCHES                                                                     \
    ": its distribution and, for a given draw, its pixels on Pillow images (with another " \
    "--filter, within 1 for each move)"

static const char *const rand_examples[] = {
    "imgpre rand-augment --copies 4 photos/ -o augmented/",
    "imgpre random-crop --size 224 + rand-augment --magnitude 15 + tensorize photos/ -o x.npy",
    NULL,
};

const struct step_type step_rand_augment = {
    .name = "rand-augment",
    .manual = {
        .summary = "make a few random changes, as RandAugment does",
        .description =
            "Each operation is one of fourteen, all equally likely, and may come again. Magnitude "
            "0 does least, the last one reaches the limit below, and either direction is as "
            "likely. They are drawn as these steps:\n\n"
            "  nothing\n"
            "  affine --like pillow    a shear across or down, by 0.3\n"
            "                          a shift across or down, by 45% of the side\n"
            "                          a turn, by 30 degrees\n"
            "  adjust                  brightness, contrast, saturation or sharpness,\n"
            "                          by a factor of 0.1 or 1.9; or autocontrast\n"
            "  lut                     posterize to 4 bits, or solarize from 0%\n"
            "  equalize --like pillow\n\n"
            "Masks and annotations follow the moves, and skip the rest. The size stays.",
        .matches = "torchvision RandAugment" POLICY_MATCHES,
        .examples = rand_examples,
    },
    .params = params,
    .args_size = sizeof(struct policy),
    .geometric = true,
    .keeps_size = step_always,
    .setup = setup,
    .draw = draw_rand_augment,
};

static const char *const trivial_examples[] = {
    "imgpre trivial-augment --copies 4 photos/ -o augmented/",
    "imgpre random-crop --size 176 + trivial-augment --filter bilinear + tensorize photos/ -o "
    "x.npy",
    NULL,
};

const struct step_type step_trivial_augment = {
    .name = "trivial-augment",
    .manual = {
        .summary = "make one random change, as TrivialAugment does",
        .description =
            "One of the operations of rand-augment, at a magnitude that is uniform too. The "
            "limits are wider: a shear by 0.99, a shift by 32 pixels, a turn by 135 degrees, a "
            "factor of 0.01 or 1.99, and 2 bits.",
        .matches = "torchvision TrivialAugmentWide" POLICY_MATCHES,
        .examples = trivial_examples,
    },
    .params = params + FIRST_SHARED_PARAM,
    .args_size = sizeof(struct policy),
    .geometric = true,
    .keeps_size = step_always,
    .setup = setup,
    .draw = draw_trivial_augment,
};
