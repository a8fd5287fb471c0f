/* The trim step. */
#include <math.h>

#include "base/samples.h"
#include "engine/engine.h"
#include "engine/stages/frame.h"
#include "engine/stages/pixels.h"
#include "steps/step.h"

enum gray_peer { GRAY_LIKE_PILLOW, GRAY_LIKE_TORCHVISION };

struct trim {
    double threshold;
    enum gray_peer like;
};

static const char *const peer_names[] = { "pillow", "torchvision", NULL };

static const struct param params[] = {
    { .name = "threshold",
      .type = PARAM_REAL,
      .offset = offsetof(struct trim, threshold),
      .value_name = "T",
      .positive = true,
      .max = 255,
      .default_text = "200",
      .help = "ink is darker than this, where the darkest pixel is 0 and the lightest 255" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct trim, like),
      .choices = peer_names,
      .default_text = "pillow",
      .help = "whose gray to take of 8-bit colour" },
    { 0 },
};

/* The darkest gray of each column and of each row, and the range of them all. */
struct survey {
    double *columns, *rows;
    double darkest, lightest;
};

static double gray_at(const struct trim *trim, const void *pixel, struct shape shape)
{
    const uint8_t *rgb = pixel;

    if (shape_colors(shape) == 1)
        return sample_load(pixel, 0, shape.type);
    if (trim->like == GRAY_LIKE_TORCHVISION && shape.type == SAMPLE_U8)
        return (int)fmaf(rgb[2], 0.114f, fmaf(rgb[1], 0.587f, (float)rgb[0] * 0.2989f));
    return gray_of(pixel, 0, shape.type, &pillow_gray_weights);
}

static void take_survey(const struct trim *trim, struct survey *survey, const struct view *pixels,
                        struct shape shape)
{
    for (int x = 0; x < shape.width; x++)
        survey->columns[x] = INFINITY;
    for (int y = 0; y < shape.height; y++) {
        double darkest = INFINITY;

        for (int x = 0; x < shape.width; x++) {
            double gray = gray_at(trim, view_at(pixels, x, y), shape);

            darkest = gray < darkest ? gray : darkest;
            survey->columns[x] = gray < survey->columns[x] ? gray : survey->columns[x];
            survey->lightest = gray > survey->lightest ? gray : survey->lightest;
        }
        survey->rows[y] = darkest;
        survey->darkest = fmin(survey->darkest, darkest);
    }
}

static bool is_ink(const struct trim *trim, const struct survey *survey, double gray)
{
    double share = (gray - survey->darkest) / (survey->lightest - survey->darkest);

    if (trim->like == GRAY_LIKE_TORCHVISION)
        return (float)share * 255 < trim->threshold;
    return share * 255 < trim->threshold;
}

/* Narrows *first and *count to the lines from the first with ink to the last. */
static void find_ink(const struct trim *trim, const struct survey *survey, const double *lines,
                     int *first, int *count)
{
    while (*count > 1 && !is_ink(trim, survey, lines[*first + *count - 1]))
        --*count;
    while (*count > 1 && !is_ink(trim, survey, lines[*first])) {
        ++*first;
        --*count;
    }
}

static void plan_trim(struct plan *plan, const void *args)
{
    const struct trim *trim = args;
    struct shape shape = plan->shape;
    struct rect kept = shape_rect(shape);
    struct survey survey = { plan_alloc(plan, (size_t)shape.width, sizeof(double)),
                             plan_alloc(plan, (size_t)shape.height, sizeof(double)), INFINITY,
                             -INFINITY };

    if (plan->options->mask)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "a mask does not show its image's margins");

    const struct view *pixels = engine_run_so_far(plan);

    if (!pixels)
        return;
    take_survey(trim, &survey, pixels, shape);
    if (survey.darkest < survey.lightest) {
        find_ink(trim, &survey, survey.columns, &kept.x, &kept.width);
        find_ink(trim, &survey, survey.rows, &kept.y, &kept.height);
    }
    plan_frame(plan, kept, (struct numbers){ 0 });
}

static const char *const examples[] = {
    "imgpre trim page.png -o content.png",
    "imgpre trim + pad --at-least 16 --fill 255 scans/ -o trimmed/",
    NULL,
};

const struct step_type step_trim = {
    .name = "trim",
    .manual = {
        .summary = "crop a page's light margins",
        .description = "Keeps the smallest rectangle that holds all the ink. An image of one gray "
                       "stays whole, and alpha is not looked at. The whole image is held in "
                       "memory, and a mask cannot follow this step.",
        .matches = "crop_margin of transformers' Nougat",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct trim),
    .geometric = true,
    .plan = plan_trim,
};
