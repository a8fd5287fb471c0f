/* The morph step. */
#include "engine/stages/morphology.h"
#include "steps/step.h"

enum { LONGEST_SIDE = 4095 };

struct morph {
    enum morph_op op;
    struct extent kernel;
    enum morph_shape shape;
};

static const char *const op_names[] = { "erode",    "dilate", "open",     "close",
                                        "gradient", "tophat", "blackhat", NULL };
static const char *const shape_names[] = { "square", "disc", "cross", NULL };

static const struct param params[] = {
    { .name = "op",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct morph, op),
      .choices = op_names,
      .value_name = "OP",
      .help = "erode, dilate, open, close, gradient, tophat or blackhat" },
    { .name = "kernel",
      .letter = 'k',
      .type = PARAM_SIZE,
      .offset = offsetof(struct morph, kernel),
      .value_name = "N",
      .default_text = "3",
      .min = 1,
      .max = LONGEST_SIDE,
      .help = "the window's size, or WxH; up to 4095" },
    { .name = "shape",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct morph, shape),
      .choices = shape_names,
      .default_text = "square",
      .help = "the window's shape" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    (void)args;
    if (!param_given(setup->options, "op"))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "needs --op: erode, dilate, open, close, gradient, tophat or blackhat");
    return IMGPRE_OK;
}

static void prepare(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size = morphology_scratch_size(stage, stage->state);
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++)
        morphology_row(stage, stage->state, view_row(dst, y), src, y, scratch);
}

static void plan_morph(struct plan *plan, const void *args)
{
    const struct morph *morph = args;
    struct stage stage = { .prepare = prepare, .run = run };
    struct morphology morphology =
        morphology_plan(plan, &stage, morph->op, morph->shape, morph->kernel);

    stage.state = &morphology;
    stage.state_size = sizeof morphology;
    plan_add(plan, &stage);
}

static const char *const examples[] = {
    "imgpre threshold --otsu + morph --op close -k 3 page.png -o no-specks.png",
    "imgpre gray + morph --op tophat -k 15 --shape disc photo.jpg -o details.png",
    "imgpre morph --op close -k 41x1 page.png -o rules.png",
    NULL,
};

const struct step_type step_morph = {
    .name = "morph",
    .manual = {
        .summary = "thin or thicken shapes (erode, dilate, open, close)",
        .description =
            "Each channel is filtered on its own. Bright is the foreground, so on a page of dark "
            "text erode makes strokes thicker, and close removes specks.\n\n"
            "  erode     the least value in the window\n"
            "  dilate    the greatest\n"
            "  open      erode, then dilate: removes small bright things\n"
            "  close     dilate, then erode: removes small dark things\n"
            "  gradient  dilate less erode: outlines\n"
            "  tophat    the image less its opening: the small bright things\n"
            "  blackhat  the closing less the image: the small dark things\n\n"
            "The first four filter alpha too; the last three keep it. Pixels outside the image "
            "take no part, and nor does NaN. A window of even size has its extra row and column "
            "before the middle, and so shifts the picture, as in OpenCV.\n\n"
            "A large square costs little more per pixel than a small one. The cost of a disc or a "
            "cross grows with its height.",
        .matches = "OpenCV's morphologyEx with MORPH_RECT, MORPH_ELLIPSE and MORPH_CROSS, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct morph),
    .takes_bands = true,
    .setup = setup,
    .plan = plan_morph,
};
