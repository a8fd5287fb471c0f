/* Colour to gray. */
#include "base/samples.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "steps/step.h"

enum gray_method { GRAY_WEIGHTED, GRAY_MEAN, GRAY_MAX, GRAY_RED, GRAY_GREEN, GRAY_BLUE };

struct gray {
    int method;
    struct numbers typed_weights;
    struct gray_weights weights;
};

static const char *const methods[] = { "weighted", "mean", "max", "r", "g", "b", NULL };

static const struct param params[] = {
    { .name = "method",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct gray, method),
      .choices = methods,
      .default_text = "weighted",
      .help = "how red, green and blue combine, or which one to keep" },
    { .name = "weights",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct gray, typed_weights),
      .value_name = "R,G,B",
      .min_count = 3,
      .max_count = 3,
      .min = 0,
      .max = 1e9,
      .help = "other weights for the weighted mean; they are divided by their sum" },
    { 0 },
};

static struct gray_weights normalise_weights(const double raw[3])
{
    struct gray_weights weights;
    double sum = raw[0] + raw[1] + raw[2];
    double so_far = 0;
    uint32_t fixed_so_far = 0;

    /* Rounding the running sum keeps the total exact, so that white stays white. */
    for (int c = 0; c < 3; c++) {
        so_far += raw[c];
        weights.real[c] = raw[c] / sum;
        weights.fixed[c] = (uint32_t)lrint(so_far / sum * (1 << GRAY_WEIGHT_BITS)) - fixed_so_far;
        fixed_so_far += weights.fixed[c];
    }
    return weights;
}

static enum imgpre_status setup_gray(void *args, const struct step_setup *setup)
{
    static const double equal[3] = { 1, 1, 1 };
    struct gray *gray = args;
    const double *typed = gray->typed_weights.values;

    if (gray->typed_weights.count == 0) {
        gray->weights = gray->method == GRAY_MEAN ? normalise_weights(equal) : pillow_gray_weights;
        return IMGPRE_OK;
    }
    if (gray->method != GRAY_WEIGHTED)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--weights cannot go with --method %s",
                    methods[gray->method]);
    if (typed[0] + typed[1] + typed[2] == 0)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--weights needs a weight above 0");
    gray->weights = normalise_weights(typed);
    return IMGPRE_OK;
}

static void brightest_row(const struct point_row *row)
{
    enum sample_type type = row->in.type;
    size_t in = (size_t)row->in.channels;
    size_t out = in - 2;

    for (size_t i = 0; i < row->pixels; i++) {
        double brightest = sample_load(row->src, i * in, type);

        for (int c = 1; c < 3; c++) {
            double value = sample_load(row->src, i * in + c, type);

            brightest = value > brightest ? value : brightest;
        }
        sample_store(row->dst, i * out, type, brightest);
        if (out == 2)
            sample_store(row->dst, i * out + 1, type, sample_load(row->src, i * in + 3, type));
    }
}

static void plan_gray_step(struct plan *plan, const void *args)
{
    const struct gray *gray = args;
    int in = plan->shape.channels;

    if (shape_colors(plan->shape) == 1)
        return;
    plan->traits.color_changed = true;
    if (gray->method == GRAY_MAX)
        plan_points(plan, &(struct point_stage){ .map = brightest_row,
                                                 .out = shape_with_channels(plan->shape, in - 2) });
    else if (gray->method >= GRAY_RED)
        plan_channel_map(plan, &(struct channel_map){ in, in - 2, { gray->method - GRAY_RED, 3 } });
    else
        plan_gray(plan, &gray->weights);
}

static const char *const examples[] = {
    "imgpre gray photo.jpg -o gray.png",
    "imgpre gray --weights 0.2126,0.7152,0.0722 photos/ -o gray/",
    "imgpre gray --method r photo.jpg -o red.png",
    NULL,
};

const struct step_type step_gray = {
    .name = "gray",
    .manual = {
        .summary = "turn colour into gray",
        .description =
            "The weighted mean is 0.299 R + 0.587 G + 0.114 B, on the stored values. For 8 bits "
            "the weights are held to 1/65536 and the result is rounded half up:\n\n"
            "  (19595 R + 38470 G + 7471 B + 32768) >> 16\n\n"
            "mean is (R + G + B) / 3, max is the largest of the three, and r, g and b keep one "
            "channel. Alpha stays, and a gray image passes unchanged.",
        .matches = "Pillow's convert(\"L\"), exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct gray),
    .setup = setup_gray,
    .plan = plan_gray_step,
};
