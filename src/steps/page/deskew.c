/* The deskew step. */
#include <math.h>

#include "engine/look.h"
#include "engine/stages/fill.h"
#include "engine/stages/warp.h"
#include "steps/page/skew.h"
#include "steps/step.h"

/* Of 0.08 degrees. Less is not worth the blur of a turn. */
#define LEAST_SLOPE 0.0014

struct deskew {
    struct warp_style style;
    bool expand;
};

static const struct param params[] = {
    { .name = "filter",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct deskew, style.filter),
      .choices = warp_filter_names,
      .default_text = "bilinear",
      .help = "how to sample between pixels" },
    { .name = "fill",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct deskew, style.fill),
      .value_name = "V[,V...]",
      .max_count = MAX_COLOR_CHANNELS,
      .percent = PERCENT_OF_COLOR,
      .help = FILL_HELP ", as for pad, if not the paper's or the bed's" },
    { .name = "expand",
      .type = PARAM_FLAG,
      .offset = offsetof(struct deskew, expand),
      .help = "make the result large enough for the corners too" },
    { 0 },
};

/* Turns about the centre, so that lines of this slope lie level. */
static void plan_levelling(struct plan *plan, double slope, bool expand,
                           const struct warp_style *style)
{
    struct shape in = plan->shape;
    double cosine = 1 / sqrt(1 + slope * slope);
    double sine = slope * cosine;
    double width = expand ? ceil(in.width * cosine + in.height * fabs(sine)) : in.width;
    double height = expand ? ceil(in.height * cosine + in.width * fabs(sine)) : in.height;
    struct matrix map = matrix_translate((1 - in.width) / 2.0, (1 - in.height) / 2.0);

    map = matrix_then(map, matrix_affine(cosine, sine, 0, -sine, cosine, 0));
    map = matrix_then(map, matrix_translate((width - 1) / 2, (height - 1) / 2));
    if (plan_check_size(plan, width, height))
        plan_warp(plan, map, (struct extent){ (int)width, (int)height }, style);
}

/* Strokes that are wider than a cell show as print only in a coarser sketch. */
static bool look_for_lines(struct plan *plan, struct sketch *sketch)
{
    static const int coarsenesses[] = { 1, 3 };

    for (size_t i = 0; i < COUNT_OF(coarsenesses); i++) {
        if (sketch_page(sketch, plan, coarsenesses[i]) &&
            find_slope(&plan->sighting->slope, plan, sketch))
            return true;
    }
    return false;
}

static void plan_deskew(struct plan *plan, const void *args)
{
    const struct deskew *deskew = args;
    const struct view *pixels = plan_look(plan);
    struct warp_style style = deskew->style;
    double ground[MAX_CHANNELS];
    struct sketch sketch;

    if (pixels && look_for_lines(plan, &sketch)) {
        find_ground_color(ground, &sketch, pixels, plan->shape);
        if (style.fill.count == 0)
            style.fill = (struct numbers){ ground, plan->shape.channels };
    }
    if (fabs(plan->sighting->slope) >= LEAST_SLOPE)
        plan_levelling(plan, plan->sighting->slope, deskew->expand, &style);
}

static bool keeps_size(const void *args)
{
    return !((const struct deskew *)args)->expand;
}

static const char *const examples[] = {
    "imgpre deskew page.png -o straight.png",
    "imgpre deskew --expand scans/ -o straight/",
    "imgpre deskew + trim --color black --tolerance 25% --specks 20 scans/ -o pages/",
    NULL,
};

const struct step_type step_deskew = {
    .name = "deskew",
    .manual = {
        .summary = "straighten a scanned page",
        .description =
            "Finds how the lines of text or the rules of a page slope, up to 15 degrees either way "
            "and to within 0.2, and turns the page about its centre as affine does. The print may "
            "be dark or light, and the page may lie on its side, where it stays. Pictures and a "
            "scanner's dark border do not count.\n\n"
            "The new corners get the paper's colour. If the scanner's dark bed shows along most of "
            "the image's edge they get that instead, so that trim can cut it off, as in "
            "the last example.\n\n"
            "A blank page, a photo, and a page that is within 0.08 degrees of straight keep their "
            "pixels; so does a page that is more than half picture. The manifest's transform tells "
            "the turn, and masks and annotations follow it. The whole image is held in memory.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct deskew),
    .geometric = true,
    .keeps_size = keeps_size,
    .plan = plan_deskew,
};
