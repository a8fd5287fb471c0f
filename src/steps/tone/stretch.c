/* The stretch step. */
#include <float.h>

#include "base/samples.h"
#include "engine/stages/no_data.h"
#include "kernels/dsp.h"
#include "steps/step.h"
#include "steps/tone/survey.h"

enum { SAME_DEPTH };

struct stretch {
    struct numbers percentile, range;
    bool per_channel;
    int depth; /* an enum sample_type, plus one */
};

static const char *const depths[] = { "same", "8", "16", "f32", NULL };

static const struct param params[] = {
    { .name = "percentile",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct stretch, percentile),
      .value_name = "P,Q",
      .min_count = 2,
      .max_count = 2,
      .max = 100,
      .default_text = "0,100",
      .group = 1,
      .help = "the percentiles of the image that become black and white" },
    { .name = "range",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct stretch, range),
      .value_name = "A,B",
      .min_count = 2,
      .max_count = 2 * MAX_CHANNELS,
      .min = -FLT_MAX,
      .max = FLT_MAX,
      .percent = PERCENT_OF_WHITE,
      .group = 1,
      .help = "instead, the values that do; or such a pair for each channel" },
    { .name = "per-channel",
      .type = PARAM_FLAG,
      .offset = offsetof(struct stretch, per_channel),
      .help = "find the range of each channel on its own, which shifts hues" },
    { .name = "depth",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct stretch, depth),
      .choices = depths,
      .default_text = "same",
      .help = "bits a sample of the result, or f32" },
    { 0 },
};

static bool pairs_rise(struct numbers numbers)
{
    for (int i = 0; i < numbers.count; i += 2) {
        if (i + 1 == numbers.count || numbers.values[i] >= numbers.values[i + 1])
            return false;
    }
    return true;
}

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    const struct stretch *stretch = args;

    if (!pairs_rise(stretch->percentile))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--percentile takes the lower one first, as in 2,98");
    if (!pairs_rise(stretch->range))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--range takes pairs of a lower and a higher value, as in 0,3000");
    if (stretch->per_channel && stretch->range.count)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--per-channel does not go with --range, which takes a pair for each channel");
    return IMGPRE_OK;
}

struct stretcher {
    struct range_survey survey;
    struct range_map map;
    float *lows, *factors; /* the map's, for a run of samples */
    size_t run;
};

/* Alpha, and a channel with one value or none, keep their share of white. */
static void set_lines(const struct stretcher *stretcher, struct shape in,
                      const struct sample_range *ranges)
{
    float white = (float)sample_max(stretcher->map.to);

    for (int c = 0; c < in.channels; c++) {
        bool has_range = c < shape_colors(in) && (float)ranges[c].low < (float)ranges[c].high;
        float low = has_range ? (float)ranges[c].low : 0;
        float span =
            fminf((float)(has_range ? ranges[c].high : sample_max(in.type)) - low, FLT_MAX);
        float factor = fminf(white / span, FLT_MAX);

        /* The top of the range must reach white. */
        if (span * factor < white)
            factor = nextafterf(factor, FLT_MAX);
        for (size_t lane = (size_t)c; lane < stretcher->run; lane += (size_t)in.channels) {
            stretcher->lows[lane] = low;
            stretcher->factors[lane] = factor;
        }
    }
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct stretcher *stretcher = stage->state;

    range_survey_alloc(&stretcher->survey, plan, stage->in);
}

static void analyse(const struct stage *stage, const struct view *src, int threads)
{
    const struct stretcher *stretcher = stage->state;
    struct sample_range ranges[MAX_CHANNELS];

    range_survey_take(&stretcher->survey, src, threads, ranges);
    set_lines(stretcher, stage->in, ranges);
}

/* An alpha is not missing, whatever its value. */
static void restore_alpha(const struct stage *stage, void *dst, const void *src, size_t count)
{
    struct shape in = stage->in;
    double factor = sample_max(stage->out.type) / sample_max(in.type);

    for (size_t i = (size_t)in.channels - 1; i < count; i += (size_t)in.channels)
        sample_store(dst, i, stage->out.type, sample_load(src, i, in.type) * factor);
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct stretcher *stretcher = stage->state;
    const struct range_map *map = &stretcher->map;
    size_t count = (size_t)dst->rect.width * (size_t)stage->in.channels;

    (void)scratch;
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        const uint8_t *from = view_at(src, dst->rect.x, y);
        uint8_t *to = view_row(dst, y);

        for (size_t done = 0; done < count; done += stretcher->run)
            stage->dsp->range.map(to + done * sample_size(map->to),
                                  from + done * sample_size(map->from),
                                  min_size(stretcher->run, count - done), map);
        if (stage->in.has_alpha && map->has_no_data)
            restore_alpha(stage, to, from, count);
    }
}

static void set_typed_lines(const struct stretcher *stretcher, struct plan *plan,
                            struct numbers typed)
{
    struct shape in = plan->shape;
    struct sample_range ranges[MAX_CHANNELS];

    if (typed.count != 2 && typed.count != 2 * shape_colors(in)) {
        plan_fail(plan, IMGPRE_ERR_SHAPE,
                  "--range has %d pairs for %d channels; type one pair, or one for each",
                  typed.count / 2, shape_colors(in));
        return;
    }
    for (int c = 0; c < shape_colors(in); c++) {
        int first = 2 * c % typed.count;

        ranges[c] = (struct sample_range){ numbers_level(typed, first, sample_max(in.type)),
                                           numbers_level(typed, first + 1, sample_max(in.type)) };
    }
    set_lines(stretcher, in, ranges);
}

static void plan_stretch(struct plan *plan, const void *args)
{
    const struct stretch *stretch = args;
    struct shape in = plan->shape;
    struct no_data *no_data = &plan->traits.no_data;
    enum sample_type type =
        stretch->depth == SAME_DEPTH ? in.type : (enum sample_type)(stretch->depth - 1);
    float *lines = plan_alloc(plan, 2 * samples_per_run(in), sizeof *lines);

    if (!lines)
        return;

    struct stretcher stretcher = {
        .survey = { { stretch->percentile.values[0], stretch->percentile.values[1] },
                    stretch->per_channel,
                    no_data_or_nan(*no_data) },
        .map = { in.type, type, lines, lines + samples_per_run(in), no_data->is_declared,
                 no_data_or_nan(*no_data) },
        .lows = lines,
        .factors = lines + samples_per_run(in),
        .run = samples_per_run(in),
    };
    bool is_typed = stretch->range.count > 0;

    if (is_typed)
        set_typed_lines(&stretcher, plan, stretch->range);
    plan_add(plan, &(struct stage){ .access = is_typed ? ACCESS_POINT : ACCESS_WHOLE,
                                    .out = shape_with_type(in, type),
                                    .state = &stretcher,
                                    .state_size = sizeof stretcher,
                                    .prepare = is_typed ? NULL : prepare,
                                    .analyse = is_typed ? NULL : analyse,
                                    .run = run });
    plan_warn_of_lost_no_data(plan);
    if (no_data->is_declared)
        plan_warn(plan, "samples with the declared no-data value are left out of the stretch, and "
                        "become 0, which no other sample does");
    no_data->value = 0;
    plan->traits.is_signed = false;
    plan->traits.is_remapped = true;
}

static const char *const examples[] = {
    "imgpre stretch photo.jpg -o full.png",
    "imgpre stretch --percentile 2,98 --per-channel --depth 8 photos/ -o bright/",
    "imgpre stretch --range 16,235 + tile --size 128 photo.jpg -o tiles/",
    NULL,
};

const struct step_type step_stretch = {
    .name = "stretch",
    .manual = {
        .summary = "raise contrast by making a range run from black to white",
        .description =
            "With A and B the ends of the range, v becomes (v - A) / (B - A) of white: 255, 65535, "
            "or 1 for floats. What lies outside is clamped. Without options the range is the "
            "image's own, from its least sample to its greatest. All channels share one range, "
            "which keeps their ratios. Alpha stays, and so does a channel whose range is one "
            "value.\n\n"
            "NaN and infinity do not count for the range, and a NaN stays one among floats. Nor "
            "does the no-data value that a TIFF declares: it and NaN then become 0, which is the "
            "new no-data value, and the other samples start just above 0.\n\n"
            "stretch + tile gives all tiles of an image one scale, and holds the image in memory. "
            "tile + stretch gives each tile its own, which makes noise of a calm sea. --range "
            "gives all images one scale, and streams; stats --percentile 2,98 prints one.",
        .matches = "OpenCV's normalize with NORM_MINMAX, within 1 level; percentiles are NumPy's",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct stretch),
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_stretch,
};
