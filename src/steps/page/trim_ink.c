/* Finding a page's ink, as Nougat does. */
#include <math.h>

#include "base/samples.h"
#include "engine/stages/pixels.h"
#include "steps/page/trim.h"

/* The darkest gray of each column and of each row, and the range of them all. */
struct survey {
    double *columns, *rows;
    double darkest, lightest;
};

static double gray_at(const struct ink_rule *rule, const void *pixel, struct shape shape)
{
    const uint8_t *rgb = pixel;

    if (shape_colors(shape) == 1)
        return sample_load(pixel, 0, shape.type);
    if (rule->like == GRAY_LIKE_TORCHVISION && shape.type == SAMPLE_U8)
        return (int)fmaf(rgb[2], 0.114f, fmaf(rgb[1], 0.587f, (float)rgb[0] * 0.2989f));
    return gray_of(pixel, 0, shape.type, &pillow_gray_weights);
}

static void take_survey(const struct ink_rule *rule, struct survey *survey,
                        const struct view *pixels, struct shape shape)
{
    for (int x = 0; x < shape.width; x++)
        survey->columns[x] = INFINITY;
    for (int y = 0; y < shape.height; y++) {
        double darkest = INFINITY;

        for (int x = 0; x < shape.width; x++) {
            double gray = gray_at(rule, view_at(pixels, x, y), shape);

            darkest = gray < darkest ? gray : darkest;
            survey->columns[x] = gray < survey->columns[x] ? gray : survey->columns[x];
            survey->lightest = gray > survey->lightest ? gray : survey->lightest;
        }
        survey->rows[y] = darkest;
        survey->darkest = fmin(survey->darkest, darkest);
    }
}

static bool is_ink(const struct ink_rule *rule, const struct survey *survey, double gray)
{
    double share = (gray - survey->darkest) / (survey->lightest - survey->darkest);

    if (rule->like == GRAY_LIKE_TORCHVISION)
        return (float)share * 255 < rule->threshold;
    return share * 255 < rule->threshold;
}

/* Narrows *first and *count to the lines from the first with ink to the last. */
static void narrow(const struct ink_rule *rule, const struct survey *survey, const double *lines,
                   int *first, int *count)
{
    while (*count > 1 && !is_ink(rule, survey, lines[*first + *count - 1]))
        --*count;
    while (*count > 1 && !is_ink(rule, survey, lines[*first])) {
        ++*first;
        --*count;
    }
}

struct rect find_ink(struct plan *plan, const struct view *pixels, const struct ink_rule *rule)
{
    struct shape shape = plan->shape;
    struct rect kept = shape_rect(shape);
    struct survey survey = { plan_alloc(plan, (size_t)shape.width, sizeof(double)),
                             plan_alloc(plan, (size_t)shape.height, sizeof(double)), INFINITY,
                             -INFINITY };

    if (shape_colors(shape) != 1 && shape_colors(shape) != 3)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "--threshold and --like need gray or RGB");
    if (plan->status != IMGPRE_OK)
        return kept;
    take_survey(rule, &survey, pixels, shape);
    if (survey.darkest < survey.lightest) {
        narrow(rule, &survey, survey.columns, &kept.x, &kept.width);
        narrow(rule, &survey, survey.rows, &kept.y, &kept.height);
    }
    return kept;
}
