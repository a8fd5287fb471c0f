/* The mean of a square window. */
#include "engine/stages/box.h"
#include "kernels/smooth.h"
#include "steps/filter/smoothing.h"
#include "steps/step.h"

struct mean {
    int kernel;
};

static const struct param params[] = {
    { .name = "kernel",
      .letter = 'k',
      .type = PARAM_INT,
      .offset = offsetof(struct mean, kernel),
      .value_name = "N",
      .default_text = "3",
      .min = 1,
      .max = BOX_MAX_U8,
      .odd = true,
      .help = "average NxN pixels; odd, up to 255" },
    { 0 },
};

static void prepare_mean(struct stage *stage, struct plan *plan)
{
    (void)plan;
    stage->scratch_size = box_means_scratch_size(stage, *(const struct box *)stage->state);
}

static void run_mean(const struct stage *stage, const struct view *dst, const struct view *src,
                     void *scratch)
{
    const struct box *box = stage->state;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++)
        box_means_row(stage, *box, view_row(dst, y), src, y, scratch);
}

static void plan_mean(struct plan *plan, const void *args)
{
    const struct mean *mean = args;
    struct box box = { .size = mean->kernel, .border = BORDER_REFLECT };
    struct stage stage = box_stage(box);

    if (box.size == 1)
        return;
    stage.state = &box;
    stage.state_size = sizeof box;
    stage.prepare = prepare_mean;
    stage.run = run_mean;
    if (plan->shape.has_alpha)
        plan_add_weighted(plan, &stage);
    else
        plan_add(plan, &stage);
    plan->traits.is_binary = false;
}

static const char *const examples[] = {
    "imgpre mean photo.jpg -o soft.png",
    "imgpre mean -k 15 photos/ -o blurred/",
    NULL,
};

const struct step_type step_mean = {
    .name = "mean",
    .manual = {
        .summary = "blur by the mean of a square window",
        .description =
            "Each sample becomes the mean of the NxN samples around it, rounded to the image's "
            "type. Beyond its edges the image is mirrored without repeating the edge (cb|abc). "
            "Colour is weighted by alpha, so what is transparent does not bleed.\n\n"
            "A large window costs no more per pixel than a small one.",
        .matches = "OpenCV's blur, exactly up to -k 101; above that, within 1 level",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct mean),
    .takes_bands = true,
    .plan = plan_mean,
};
