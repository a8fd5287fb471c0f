/* Two levels from many: the options, and the choice of method. */
#include "steps/tone/threshold.h"

#include <float.h>

#include "base/samples.h"
#include "engine/stages/pixels.h"
#include "steps/step.h"

enum { METHOD_GROUP = 1, MAX_BLOCK = 4095 };

enum local_mean { LOCAL_MEAN_BOX, LOCAL_MEAN_GAUSS };

struct threshold {
    struct numbers value, offset, high, low; /* one each, if given */
    double sensitivity;
    int local_mean, block;
    bool otsu, triangle, sauvola, invert;
    bool is_adaptive;
};

static const char *const local_means[] = { "mean", "gauss", NULL };

static const struct param params[] = {
    { .name = "value",
      .letter = 't',
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct threshold, value),
      .max_count = 1,
      .percent = PERCENT_OF_WHITE,
      .value_name = "V",
      .group = METHOD_GROUP,
      .help = "a fixed threshold, in the image's own range or as in 50%" },
    { .name = "otsu",
      .type = PARAM_FLAG,
      .offset = offsetof(struct threshold, otsu),
      .group = METHOD_GROUP,
      .help = "Otsu's threshold, for a histogram with two peaks; used if no method is named" },
    { .name = "triangle",
      .type = PARAM_FLAG,
      .offset = offsetof(struct threshold, triangle),
      .group = METHOD_GROUP,
      .help = "the triangle threshold, for a histogram with one peak and a tail" },
    { .name = "adaptive",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct threshold, local_mean),
      .choices = local_means,
      .group = METHOD_GROUP,
      .help = "compare each pixel with the plain or Gaussian mean of its block" },
    { .name = "sauvola",
      .type = PARAM_FLAG,
      .offset = offsetof(struct threshold, sauvola),
      .group = METHOD_GROUP,
      .help = "Sauvola's threshold, for unevenly lit or stained text" },
    { .name = "block",
      .type = PARAM_INT,
      .offset = offsetof(struct threshold, block),
      .value_name = "N",
      .default_text = "31",
      .min = 3,
      .max = MAX_BLOCK,
      .odd = true,
      .help = "the NxN window of --adaptive and --sauvola; odd, up to 4095" },
    { .name = "offset",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct threshold, offset),
      .max_count = 1,
      .percent = PERCENT_OF_WHITE,
      .value_name = "C",
      .help = "how far below the mean --adaptive cuts, if not 10/255 of the range" },
    { .name = "sensitivity",
      .type = PARAM_REAL,
      .offset = offsetof(struct threshold, sensitivity),
      .value_name = "K",
      .default_text = "0.2",
      .percent = PERCENT_OF_ONE,
      .help = "how far below the mean --sauvola cuts in flat areas, as a share of it" },
    { .name = "high",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct threshold, high),
      .max_count = 1,
      .percent = PERCENT_OF_WHITE,
      .value_name = "V",
      .help = "what to write above the threshold, if not white" },
    { .name = "low",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct threshold, low),
      .max_count = 1,
      .percent = PERCENT_OF_WHITE,
      .value_name = "V",
      .default_text = "0",
      .help = "what to write elsewhere" },
    { .name = "invert",
      .type = PARAM_FLAG,
      .offset = offsetof(struct threshold, invert),
      .help = "swap high and low" },
    { 0 },
};

static enum imgpre_status setup_threshold(void *args, const struct step_setup *setup)
{
    struct threshold *threshold = args;

    threshold->is_adaptive = param_given(setup->options, "adaptive");

    if (param_given(setup->options, "block") && !threshold->is_adaptive && !threshold->sauvola)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--block needs --adaptive or --sauvola");
    if (threshold->offset.count && !threshold->is_adaptive)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--offset needs --adaptive");
    if (param_given(setup->options, "sensitivity") && !threshold->sauvola)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--sensitivity needs --sauvola");
    return IMGPRE_OK;
}

/* The nearest value that the type holds. */
static double nearest_sample(double value, enum sample_type type)
{
    if (type == SAMPLE_F32)
        return (float)fmax(-FLT_MAX, fmin(value, FLT_MAX));
    return rint(sample_clamp(value, sample_max(type)));
}

static double level_or(struct numbers given, enum sample_type type, double otherwise)
{
    return given.count ? numbers_level(given, 0, sample_max(type)) : otherwise;
}

static struct threshold_levels choose_levels(const struct threshold *threshold,
                                             enum sample_type type)
{
    double high = nearest_sample(level_or(threshold->high, type, sample_max(type)), type);
    double low = nearest_sample(level_or(threshold->low, type, 0), type);

    return threshold->invert ? (struct threshold_levels){ low, high }
                             : (struct threshold_levels){ high, low };
}

static double choose_offset(const struct threshold *threshold, enum sample_type type)
{
    double max = sample_max(type);
    double offset = level_or(threshold->offset, type, 10 * max / 255);

    if (type == SAMPLE_F32)
        return offset;
    /* OpenCV rounds a fraction the other way when it inverts. */
    offset = threshold->invert ? floor(offset) : ceil(offset);
    return fmax(-max - 1, fmin(offset, max + 1));
}

static double choose_value(struct plan *plan, struct numbers given)
{
    enum sample_type type = plan->shape.type;
    double value = numbers_level(given, 0, sample_max(type));

    if (type == SAMPLE_F32)
        return nearest_sample(value, type);
    if (value > 0 && value < 1 && !given.are_percent)
        plan_warn(plan, "threshold: -t is between 0 and 1, but the samples are integers from 0 to "
                        "255 or 65535; for a share of white write it as in -t 50%");
    if (value >= sample_max(type))
        plan_warn(plan, "threshold: no sample can be above -t; for a share of white write it as "
                        "in -t 50%");
    return value;
}

static void plan_threshold(struct plan *plan, const void *args)
{
    const struct threshold *threshold = args;
    enum sample_type type = plan->shape.type;
    struct threshold_levels levels = choose_levels(threshold, type);
    struct adaptive_threshold rule = { threshold->block, choose_offset(threshold, type), levels };

    plan_channels(plan, 1);
    if (threshold->value.count)
        plan_fixed_threshold(plan, choose_value(plan, threshold->value), levels);
    else if (threshold->sauvola)
        plan_sauvola_threshold(plan, threshold->block, threshold->sensitivity, levels);
    else if (threshold->is_adaptive && threshold->local_mean == LOCAL_MEAN_GAUSS)
        plan_gauss_threshold(plan, rule);
    else if (threshold->is_adaptive)
        plan_mean_threshold(plan, rule);
    else
        plan_histogram_threshold(plan, threshold->triangle ? triangle_threshold : otsu_threshold,
                                 levels);
    plan->traits.is_binary = true;
    plan->traits.is_signed = levels.above < 0 || levels.below < 0;
}

static const char *const examples[] = {
    "imgpre threshold page.png -o text.png",
    "imgpre threshold -t 100 --invert --high 1 page.png -o ink.png",
    "imgpre threshold --adaptive gauss --block 51 --offset 15 page.png -o text.png",
    "imgpre threshold --sauvola + convert --depth 1 scans/ -f png -o clean/",
    NULL,
};

const struct step_type step_threshold = {
    .name = "threshold",
    .manual = {
        .summary = "make every pixel black or white",
        .description =
            "The image is first made gray. A sample v above its threshold T becomes high, and any "
            "other, NaN included, becomes low; both are clamped to what the type holds. For scans "
            "take --sauvola, which follows shadows and leaves a blank page white; convert --depth "
            "1 then stores one bit a pixel.\n\n"
            "--otsu takes the T that gives the two classes the largest variance between them. "
            "--triangle takes the level that lies farthest below the line from the histogram's "
            "peak to its far end. u16, and f32 clamped to 0..1, are counted in 65,536 bins. "
            "Empty bins mislead --triangle, so narrow to 8 bits first if few levels are in use.\n\n"
            "The local methods use the mean m and the standard deviation s of the block around "
            "each pixel:\n\n"
            "  --adaptive   T = m - C\n"
            "  --sauvola    T = m (1 + K (s / R - 1)), with R half the range\n\n"
            "For integer samples --adaptive rounds m, and rounds C up (with --invert, down). Its "
            "gauss weighs the block as gauss -k N does, but in floating point. Beyond the image's "
            "edges --adaptive repeats the edge (aa|abc), and --sauvola mirrors (cb|abc). The cost "
            "per pixel does not grow with N, except that of --adaptive gauss.",
        .matches = "OpenCV's threshold and adaptiveThreshold, and scikit-image's "
                   "threshold_sauvola, exactly; with a block above 151, --adaptive may differ on a "
                   "pixel in a million",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct threshold),
    .setup = setup_threshold,
    .plan = plan_threshold,
};
